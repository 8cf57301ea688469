-- Yields the baskets, each with its segment's root.
SELECT root, head, tail
FROM $rows
JOIN $segments ON kept[$column] IS NOT DISTINCT FROM segment
