-- Reads merged worths. Yields each node's value, which is under bit 0, and its number of rows.
SELECT node, sum(CASE WHEN bit = 0 THEN worth ELSE 0 END) AS value, count(*) AS rows
FROM $merged
GROUP BY node
