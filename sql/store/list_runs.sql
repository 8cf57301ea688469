-- Yields the runs, newest first, each with its number of itemsets.
WITH sizes AS (
    SELECT run_id, count(*) AS itemsets FROM sqlfim_store.itemsets GROUP BY run_id
)
SELECT run_id, dataset, method, status, min_support, epsilon, baskets, sample_size,
       CASE status WHEN 'finished' THEN coalesce(itemsets, 0) END AS itemsets
FROM sqlfim.runs
LEFT JOIN sizes USING (run_id)
ORDER BY run_id DESC
