-- Yields a finished run's segments, with the number of itemsets in each.
WITH sizes AS (
    SELECT root, count(*) AS itemsets
    FROM sqlfim_store.itemsets
    WHERE run_id = $run_id
    GROUP BY root
)
SELECT segment, baskets, coalesce(itemsets, 0) AS itemsets, skipped
FROM sqlfim_store.roots
LEFT JOIN sizes USING (root)
WHERE run_id = $run_id
ORDER BY root
