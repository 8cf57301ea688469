-- Yields pooled baskets in their random order, without items past a code.
SELECT position, head, list_filter(tail, lambda code: code <= $last) AS tail
FROM $rows
ORDER BY ticket
