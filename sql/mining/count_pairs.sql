-- Reads a cell number for each time that a pair occurs. Yields the count of each cell.
SELECT $cell AS cell, count(*) AS count
FROM $pairs
GROUP BY 1
HAVING count >= $floor
