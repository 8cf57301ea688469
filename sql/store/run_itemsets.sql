-- Yields a finished run's itemsets, as the public view has them.
SELECT *
FROM sqlfim.itemsets
WHERE run_id = $run_id
