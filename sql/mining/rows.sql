-- Yields a level's rows.
SELECT prefix, head, tail
FROM $rows
