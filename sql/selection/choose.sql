-- Yields the position of each basket that passes --where, with its --by values as one key.
SELECT position, $key AS key
FROM $rows
