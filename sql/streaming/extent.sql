-- Yields the number of some baskets whose ticks are times, and the first and last of those times.
SELECT count(*), make_timestamp(min(tick)), make_timestamp(max(tick))
FROM $baskets
