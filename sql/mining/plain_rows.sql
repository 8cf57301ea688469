-- Yields a row for each basket under each prefix: the slots under 64 as a head, the rest as a tail.
SELECT prefix, head, tail
FROM $rows
