-- Yields the values of a kept column, numbered as roots, each with its number of baskets.
SELECT (row_number() OVER (ORDER BY segment) - 1)::INTEGER AS root, segment, baskets
FROM (SELECT kept[$column] AS segment, count(*) AS baskets FROM $rows GROUP BY segment)
ORDER BY root
