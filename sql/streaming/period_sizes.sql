-- Yields each root's last batch and number of baskets.
SELECT root, max(batch) AS batch, count(*) AS baskets
FROM $periods
GROUP BY root
