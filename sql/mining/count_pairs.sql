-- Reads a cell for each time that a row holds a pair. Yields the counts that reach the cutoff.
-- The key is a bucket that cells share, or the cell itself, in a form that has DuckDB count it in
-- an array or in a hash table (see pairs.py).
SELECT $key AS key, count(*) AS count
FROM $pairs
GROUP BY 1
HAVING count >= $cutoff
