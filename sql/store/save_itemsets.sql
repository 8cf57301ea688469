-- Stores a run's itemsets, with their values and names if they have any.
INSERT INTO sqlfim_store.itemsets BY NAME
SELECT $run_id AS run_id, * RENAME (count AS observed)
FROM $itemsets
