-- Yields a run's iterations or looks, in order.
SELECT *
FROM sqlfim.iterations
WHERE run_id = $run_id
ORDER BY iteration
