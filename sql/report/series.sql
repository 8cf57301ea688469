-- Yields each itemset's supports over a stream's periods, the oldest first.
SELECT items, list(support ORDER BY batch, time) AS supports
FROM $history
GROUP BY items
ORDER BY items
