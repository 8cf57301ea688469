-- Yields each row once for every child in its tail.
SELECT children.*, slot, head, tail
FROM (SELECT prefix::BIGINT * $width AS start, head, tail, unnest(tail) AS slot FROM $rows)
JOIN $children AS children ON place = start + slot
WHERE slot < $width
