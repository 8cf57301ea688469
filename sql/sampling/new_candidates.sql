-- Yields the mined itemsets that have never had a vote.
SELECT DISTINCT codes
FROM $mined AS mined
ANTI JOIN (SELECT codes FROM sqlfim_store.candidates WHERE run_id = $run_id) USING (codes)
