-- Yields the rows of a comparison, by a measure. Each figure takes one division, so equals tie.
SELECT items, count_a, count_b,
       count_a / $baskets_a AS support_a,
       count_b / $baskets_b AS support_b,
       (count_a * $baskets_b - count_b * $baskets_a) / ($baskets_a * $baskets_b) AS difference,
       CASE WHEN count_b = 0 THEN 'infinity'::DOUBLE
            ELSE (count_a * $baskets_b) / (count_b * $baskets_a) END AS ratio,
       count_a / (count_a + count_b) AS share_a,
       p_value, value_a, value_b
FROM $listed
ORDER BY $measure DESC, abs(difference) DESC, len(items), items
