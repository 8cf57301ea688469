-- Yields the number of rows in a relation.
SELECT count(*) FROM $rows
