-- The public views of runs.

CREATE OR REPLACE VIEW sqlfim.runs AS
SELECT run_id, dataset, method, status, verified, baskets, sample_size, min_support, epsilon, delta,
       seed, settings, note, started_at, seconds
FROM sqlfim_store.runs;

CREATE OR REPLACE VIEW sqlfim.segments AS
SELECT run_id, segment, baskets, skipped
FROM sqlfim_store.roots;

-- Counts and values are stored as they were observed, and are scaled up here if that was in a sample.
CREATE OR REPLACE VIEW sqlfim.itemsets AS
SELECT run_id, s.segment, i.items, len(i.items) AS size,
       round(i.observed * (s.baskets::DOUBLE / s.counted))::BIGINT AS count,
       i.observed::DOUBLE / s.counted AS support,
       support / (1 + r.tolerance) AS support_low,
       CASE WHEN r.tolerance IS NOT NULL THEN least(1, support / (1 - r.tolerance)) END
           AS support_high,
       i.value * (s.baskets::DOUBLE / s.counted) AS value,
       i.names
FROM sqlfim_store.itemsets AS i
JOIN sqlfim_store.roots AS s USING (run_id, root)
JOIN sqlfim_store.runs AS r USING (run_id)
WHERE r.status = 'finished';

CREATE OR REPLACE VIEW sqlfim.latest_itemsets AS
SELECT *
FROM itemsets
WHERE run_id = (SELECT max(run_id) FROM sqlfim_store.runs WHERE status = 'finished');

CREATE OR REPLACE VIEW sqlfim.votes AS
WITH tally AS (
    SELECT run_id, candidate, count(*) AS votes
    FROM sqlfim_store.ballots
    GROUP BY run_id, candidate
)
SELECT run_id, items, votes
FROM sqlfim_store.candidates
JOIN tally USING (run_id, candidate);

CREATE OR REPLACE VIEW sqlfim.iterations AS
SELECT * FROM sqlfim_store.iterations;
