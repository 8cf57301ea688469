-- Reads a row for each time that a basket holds a stem, which is an itemset without the three
-- staples. The row's combination is 8 * stem + the basket's staples, as bits. Yields the value of
-- each node, which is a stem and some staples, from the combinations that have all of those.
WITH sums AS (
    -- The modulo changes no number. It shows DuckDB their range, so that it can sum in an array.
    SELECT combination % $combinations AS combination, sum(worth) AS worth,
           sum(staple_0) AS staple_0, sum(staple_1) AS staple_1, sum(staple_2) AS staple_2
    FROM ($occurrences)
    GROUP BY 1
)
SELECT node,
       sum(worth + if(staples & 1 > 0, staple_0, 0)
                 + if(staples & 2 > 0, staple_1, 0)
                 + if(staples & 4 > 0, staple_2, 0)) AS value
FROM sums
JOIN $nodes AS nodes ON stem = combination // 8
WHERE combination & staples = staples
GROUP BY node
