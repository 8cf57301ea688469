-- PostgreSQL. Yields the baskets whose key has a low hash under a seed.
-- The planner applies this before a long table's rows are grouped, so only the sample is grouped.
SELECT key, items
FROM $baskets AS baskets
WHERE hashtextextended(key, $seed) <= $limit
