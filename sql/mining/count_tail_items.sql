-- Yields the count of each tail item under each prefix.
SELECT prefix, slot, count(*) AS count
FROM (SELECT prefix, unnest(tail) AS slot FROM $rows)
GROUP BY prefix, slot
HAVING count >= $cutoff
