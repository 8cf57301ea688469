-- Yields all of the baskets, with their values, as one root.
SELECT 0 AS root, head, tail, worth
FROM $rows
