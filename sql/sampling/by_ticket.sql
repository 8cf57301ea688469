-- Yields pooled baskets in their random order, without items past a code.
SELECT * EXCLUDE (ticket) REPLACE (list_filter(tail, lambda code: code <= $last) AS tail)
FROM $rows
ORDER BY ticket
