-- Yields weighted rows with those of each prefix together, so that they can fill its chunks.
SELECT *
FROM $rows
ORDER BY prefix
