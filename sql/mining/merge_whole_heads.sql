-- Reads a row for each basket. Yields the distinct heads of each prefix, weighted by their baskets.
SELECT prefix, head, count(*) AS weight
FROM $rows
GROUP BY prefix, head
