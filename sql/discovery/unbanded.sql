-- Reads banded baskets. Yields them all as one root.
SELECT 0 AS root, head, tail, worth
FROM $banded
