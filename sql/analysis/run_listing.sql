-- Yields a run's itemsets as the public view has them, each with its root.
SELECT s.root, i.*
FROM sqlfim.itemsets AS i
JOIN sqlfim_store.roots AS s ON s.run_id = $run_id AND s.segment IS NOT DISTINCT FROM i.segment
WHERE i.run_id = $run_id
