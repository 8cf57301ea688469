-- Stores the names of a run's items.
INSERT INTO sqlfim_store.run_names
SELECT $run_id, label, name
FROM $names
