-- Reads itemsets with their counts in two groups. Yields them with the group in which each has the
-- higher support, and with the chance of a difference as large.
SELECT codes, count_a, count_b, a_leads, $fisher AS p_value
FROM (
    SELECT codes, count_a, count_b, $baskets_a AS baskets_a, $baskets_b AS baskets_b,
           count_a * baskets_b >= count_b * baskets_a AS a_leads
    FROM $counted
)
