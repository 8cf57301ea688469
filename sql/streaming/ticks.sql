-- Yields when each basket came, and its tick.
SELECT batch, tick
FROM $baskets
