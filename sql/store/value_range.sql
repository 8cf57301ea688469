-- Yields the least and the greatest value of a column, as text.
SELECT min(by_1)::VARCHAR, max(by_1)::VARCHAR
FROM $rows
