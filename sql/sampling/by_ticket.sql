-- Yields pooled baskets in their random order. `sorted` is the clause that sorts them, if one must.
SELECT * EXCLUDE (ticket) REPLACE ($tail AS tail)
FROM $rows
$sorted
