-- Yields a vote for each itemset that was frequent in a samplet. An itemset that has never had one
-- is no candidate yet, and comes with its codes instead.
SELECT $done + root + 1 AS iteration, candidate, if(candidate IS NULL, codes, NULL) AS codes
FROM $mined AS mined
LEFT JOIN (SELECT codes, candidate FROM sqlfim_store.candidates WHERE run_id = $run_id) USING (codes)
