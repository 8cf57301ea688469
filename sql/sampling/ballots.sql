-- Yields a vote for each itemset that was frequent in a samplet.
SELECT $done + root + 1 AS iteration, candidate
FROM $mined AS mined
JOIN sqlfim_store.candidates USING (codes)
WHERE run_id = $run_id
