-- Yields the rows that have tail items up to a slot, without the later ones.
SELECT *
FROM (SELECT prefix, head, list_filter(tail, lambda slot: slot <= $last) AS tail FROM $rows)
WHERE len(tail) > 0
