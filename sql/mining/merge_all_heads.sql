-- Yields each prefix's distinct heads, weighted.
SELECT prefix, head, count(*) AS weight
FROM $rows
GROUP BY prefix, head
