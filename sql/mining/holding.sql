-- Yields the rows that hold all of some items.
SELECT *
FROM $rows
WHERE head & $head::UBIGINT = $head::UBIGINT AND $in_tail
