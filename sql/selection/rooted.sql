-- Yields the baskets at some positions, each with its root.
SELECT root, head, tail, worth
FROM $rows
JOIN $positions USING (position)
