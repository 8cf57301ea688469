-- Stores iterations or looks, with the columns that their method fills.
INSERT INTO sqlfim_store.iterations BY NAME
SELECT $run_id AS run_id, * FROM $iterations
