-- Yields a run's itemsets with their votes, most first.
SELECT *
FROM sqlfim.votes
WHERE run_id = $run_id
ORDER BY votes DESC, items
