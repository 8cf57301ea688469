-- Yields the baskets of one root, renumbered as the only one.
SELECT 0 AS root, head, tail
FROM $baskets
WHERE root = $root
