-- Yields the number of rows in each root.
SELECT root, count(*)
FROM $rows
GROUP BY root
