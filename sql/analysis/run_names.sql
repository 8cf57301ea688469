-- Yields the names that a run's items had when it was mined.
SELECT label, name
FROM sqlfim_store.run_names
WHERE run_id = $run_id
