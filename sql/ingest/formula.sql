-- Yields a user's expression on each row. It stands in the WHERE too, since DuckDB refuses there
-- whatever depends on other rows, such as a sum, which would see only one batch of them.
SELECT $expression AS outcome
FROM $rows
WHERE true OR $expression IS NULL
