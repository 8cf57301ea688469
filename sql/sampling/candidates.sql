-- Yields a run's candidates in order, each with its votes up to an iteration.
WITH tally AS (
    SELECT candidate, count(*) AS votes
    FROM sqlfim_store.ballots
    WHERE run_id = $run_id AND iteration <= $iteration
    GROUP BY candidate
)
SELECT codes, coalesce(votes, 0) AS votes
FROM sqlfim_store.candidates
LEFT JOIN tally USING (candidate)
WHERE run_id = $run_id
ORDER BY candidate
