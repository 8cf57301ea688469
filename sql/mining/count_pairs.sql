-- Reads a cell number for each time that a pair occurs. Yields the count of each cell.
-- The modulo tells the planner their range, so that it counts in an array.
SELECT cell % $cells AS cell, count(*) AS count
FROM $pairs
GROUP BY 1
HAVING count >= $floor
