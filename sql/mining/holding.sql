-- Yields the rows that hold all of some items: the bits of a head, and a test for each of the rest.
-- Such tests take far less time than list_has_all.
SELECT prefix, head, tail
FROM $rows
WHERE head & $head::UBIGINT = $head::UBIGINT AND $in_tail
