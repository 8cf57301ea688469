-- Yields pooled baskets in their random order.
SELECT position, head, tail
FROM $rows
ORDER BY ticket
