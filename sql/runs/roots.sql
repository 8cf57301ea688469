-- Yields a finished run's roots, in order.
SELECT segment, baskets
FROM sqlfim_store.roots
WHERE run_id = $run_id
ORDER BY root
