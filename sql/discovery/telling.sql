-- Reads a tested family that holds its own subsets. Yields the itemsets that differ significantly,
-- and in which every item adds to the difference: among the baskets that hold the other items, it
-- still separates the groups, in the same direction, significantly and by a factor that matters.
WITH differing AS (
    SELECT codes, count_a, count_b, a_leads, p_value
    FROM $tested
    WHERE p_value < $cutoff
),
without_each_item AS (
    SELECT codes, count_a, count_b, a_leads, p_value,
           list_filter(codes, lambda code: code <> item) AS others
    FROM (SELECT *, unnest(codes) AS item FROM differing)
),
holding_others AS (
    SELECT codes AS others, count_a AS baskets_a, count_b AS baskets_b FROM $counted
    UNION ALL
    SELECT [], $baskets_a, $baskets_b
),
additions AS (
    SELECT codes, count_a, count_b, p_value,
           $fisher < $cutoff AS significant,
           others = [] OR CASE
               WHEN a_leads THEN count_a * baskets_b >= $least_factor * count_b * baskets_a
               ELSE count_b * baskets_a >= $least_factor * count_a * baskets_b
           END AS matters
    FROM without_each_item
    JOIN holding_others USING (others)
)
SELECT codes, count_a, count_b, p_value
FROM additions
GROUP BY ALL
HAVING bool_and(significant AND matters)
