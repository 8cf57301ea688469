-- Yields the rows, if they are wanted at all, with their tails cut off after a slot.
SELECT prefix, head, list_filter(tail, lambda slot: slot <= $last) AS tail
FROM $rows
WHERE $wanted
