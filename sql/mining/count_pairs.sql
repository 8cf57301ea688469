-- Yields the count of each child with each earlier item of its tails, by the pair's cell.
-- The modulo changes no cell: it tells the planner their range, so that it counts in an array.
SELECT (base + other) % $cells AS cell, count(*) AS count
FROM (SELECT base, slot, unnest(tail) AS other FROM $entries)
WHERE other < slot
GROUP BY cell
HAVING count >= $floor
