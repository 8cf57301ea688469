-- Yields the least and the greatest value of a column, as text.
SELECT min($column)::VARCHAR, max($column)::VARCHAR
FROM $rows
