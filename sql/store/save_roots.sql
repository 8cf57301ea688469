-- Stores a run's roots.
INSERT INTO sqlfim_store.roots
SELECT $run_id, root, segment, baskets, counted, skipped
FROM $roots
