-- Reads (codes, count_a, count_b) for a family that holds its own subsets. Yields the itemsets that
-- differ significantly, and in which every item adds to the difference: among the baskets that hold
-- the other items, it still separates the groups significantly, in the same direction.
WITH differing AS (
    SELECT codes, count_a, count_b, a_leads, p_value
    FROM $tested
    WHERE p_value < $level
),
without_each_item AS (
    SELECT codes, count_a, count_b, a_leads, p_value,
           list_filter(codes, lambda code: code <> item) AS others
    FROM (SELECT *, unnest(codes) AS item FROM differing)
),
totals AS (
    SELECT codes AS others, count_a AS baskets_a, count_b AS baskets_b FROM $counted
    UNION ALL
    SELECT [], $baskets_a, $baskets_b
)
SELECT codes, count_a, count_b, p_value
FROM without_each_item
JOIN totals USING (others)
GROUP BY codes, count_a, count_b, p_value
HAVING max($fisher) < $level
