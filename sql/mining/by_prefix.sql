-- Yields weighted heads, with those of each prefix together.
SELECT prefix, head, weight
FROM $heads
ORDER BY prefix
