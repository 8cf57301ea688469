-- Stores a run's itemsets.
INSERT INTO sqlfim_store.itemsets (run_id, root, items, observed)
SELECT $run_id, root, items, count
FROM $itemsets
