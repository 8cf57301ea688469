-- Yields the rows that are in some roots.
SELECT *
FROM $rows
SEMI JOIN $roots USING (root)
