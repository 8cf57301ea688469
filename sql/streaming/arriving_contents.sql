-- Yields some packed baskets of a file, each with the hash that it would have once it was stored.
SELECT place, hash(head, tail, id, time) AS content
FROM $baskets
