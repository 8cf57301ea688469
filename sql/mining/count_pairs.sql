-- Reads a cell for each time that a row holds a pair. Yields the counts that reach the floor, by a
-- key which is the cell itself, or its remainder when cells share buckets.
SELECT $key AS cell, count(*) AS count
FROM $pairs
GROUP BY 1
HAVING count >= $floor
