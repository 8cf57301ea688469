-- Yields a run's itemsets with the counts that were really observed. After a sampled run, `count`
-- and `value` are scaled up to all of the baskets.
SELECT root, items, observed,
       round(observed * (baskets / counted))::BIGINT AS count,
       value * (baskets / counted) AS value,
       true AS listed
FROM sqlfim_store.itemsets
JOIN sqlfim_store.roots USING (run_id, root)
WHERE run_id = $run_id
