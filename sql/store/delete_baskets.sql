-- Removes the baskets at some positions from a dataset's table, or from its pool.
DELETE FROM $table
WHERE position IN (SELECT position FROM $chosen)
