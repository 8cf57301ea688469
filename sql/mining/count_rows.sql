-- Yields the number of rows under each prefix.
SELECT prefix, count(*) AS count
FROM $rows
GROUP BY prefix
