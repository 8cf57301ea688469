-- Yields each root's last batch, last time and number of baskets.
SELECT root, max(batch) AS batch, max(time) AS time, count(*) AS baskets
FROM $periods
GROUP BY root
