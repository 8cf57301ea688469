-- Reads a (node, worth) for each time that a basket holds an itemset. Yields each node's value.
-- The modulo changes no node. It shows DuckDB their range, so that it sums in an array.
SELECT node % $nodes AS node, sum(worth) AS value
FROM ($occurrences)
GROUP BY 1
