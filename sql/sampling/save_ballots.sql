-- Stores votes.
INSERT INTO sqlfim_store.ballots
SELECT $run_id, iteration, candidate
FROM $ballots
