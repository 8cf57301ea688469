-- Yields all the baskets as one root.
SELECT 0 AS root, head, tail
FROM $rows
