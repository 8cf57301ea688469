-- Reads baskets with their months as by_1. Yields each month with a root and its baskets, by root.
SELECT (row_number() OVER (ORDER BY by_1) - 1)::INTEGER AS root, by_1 AS month, count(*) AS baskets
FROM $dated
GROUP BY by_1
ORDER BY root
