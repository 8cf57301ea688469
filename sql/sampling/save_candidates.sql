-- Stores new candidates.
INSERT INTO sqlfim_store.candidates
SELECT $run_id, candidate, codes, items
FROM $candidates
