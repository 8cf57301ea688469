-- Yields the rows of some prefixes, with their tails, each with a weight of 1.
SELECT prefix, head, tail, 1 AS weight
FROM $rows
SEMI JOIN $prefixes USING (prefix)
