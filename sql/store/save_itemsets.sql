-- Stores a run's itemsets.
INSERT INTO sqlfim_store.itemsets
SELECT $run_id, root, items, count
FROM $itemsets
