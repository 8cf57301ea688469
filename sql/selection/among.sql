-- Yields the baskets at some positions.
SELECT *
FROM $rows
SEMI JOIN $positions USING (position)
