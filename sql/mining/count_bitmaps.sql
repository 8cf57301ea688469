-- Yields the count of each candidate: the rows that its prefix's bitmap shares with its item's.
-- The modulo changes no number: it tells the planner their range, so that it counts in an array.
SELECT candidate % $size AS candidate, sum(($shared) * prefixes.weight)::BIGINT AS count
FROM $prefixes AS prefixes
JOIN $candidates USING (prefix)
JOIN $items AS items ON items.place = prefixes.place + slot
GROUP BY 1
HAVING count >= $floor
