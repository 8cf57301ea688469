-- Yields a run's roots: how many baskets were counted in each, and how a result names it.
SELECT root, CASE WHEN $recounted THEN baskets ELSE counted END AS counted, run_id, segment,
       baskets, skipped
FROM sqlfim_store.roots
WHERE run_id = $run_id
ORDER BY root
