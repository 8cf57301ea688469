-- Reads weighted heads, and a mask of bits for some places in a level. Yields for each place the
-- count of its prefix's baskets that hold the whole mask, if that reaches the cutoff.
SELECT place, sum(weight)::BIGINT AS count
FROM $heads AS heads
JOIN $masks AS masks USING (prefix)
WHERE head & mask = mask
GROUP BY place
HAVING count >= $cutoff
