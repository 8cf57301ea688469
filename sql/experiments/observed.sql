-- Yields a run's itemsets, with their counts in the baskets that it counted.
SELECT items, observed AS count
FROM sqlfim_store.itemsets
WHERE run_id = $run_id
