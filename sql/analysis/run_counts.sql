-- Yields a run's itemsets with the counts that were really observed.
SELECT root, items, observed, round(observed * (baskets / counted))::BIGINT AS count, true AS listed
FROM sqlfim_store.itemsets
JOIN sqlfim_store.roots USING (run_id, root)
WHERE run_id = $run_id
