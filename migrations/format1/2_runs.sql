-- Runs and their results. Results hold labels, not codes, so they outlive their dataset.
CREATE SEQUENCE sqlfim_store.run_ids;

CREATE TABLE sqlfim_store.runs (
    run_id          INTEGER NOT NULL,
    dataset_id      INTEGER NOT NULL,
    dataset         VARCHAR NOT NULL,
    dataset_baskets BIGINT NOT NULL,   -- the dataset's size when the run began
    method          VARCHAR NOT NULL,  -- 'exact' also when a sample would have been no smaller
    status          VARCHAR NOT NULL,
    verified        BOOLEAN NOT NULL,
    has_subsets     BOOLEAN NOT NULL,  -- every subset of a stored itemset is stored too
    baskets         BIGINT NOT NULL,   -- those that pass --where
    sample_size     BIGINT,
    min_support     DOUBLE,
    epsilon         DOUBLE,
    delta           DOUBLE,
    seed            BIGINT,
    tolerance       DOUBLE,            -- the proved relative error of a support; NULL if none is
    settings        VARCHAR NOT NULL,  -- JSON: the options as they were given
    note            VARCHAR,
    started_at      TIMESTAMP NOT NULL,
    seconds         DOUBLE
);

-- One row for each segment of a finished run, or a single row without --by.
CREATE TABLE sqlfim_store.roots (
    run_id  INTEGER,
    root    INTEGER,
    segment VARCHAR,
    baskets BIGINT,
    counted BIGINT,  -- the baskets that itemsets were counted on: all of them, or the sample
    skipped BOOLEAN  -- it had more itemsets than the limit
);

CREATE TABLE sqlfim_store.itemsets (
    run_id   INTEGER,
    root     INTEGER,
    items    VARCHAR[],
    observed BIGINT  -- among the root's counted baskets
);

-- VISTA's list L: every itemset that has been frequent in a samplet.
CREATE TABLE sqlfim_store.candidates (
    run_id    INTEGER,
    candidate INTEGER,
    codes     INTEGER[],
    items     VARCHAR[]
);

CREATE TABLE sqlfim_store.ballots (
    run_id    INTEGER,
    iteration INTEGER,
    candidate INTEGER
);

-- VISTA's iterations and the certified rule's looks.
CREATE TABLE sqlfim_store.iterations (
    run_id      INTEGER,
    iteration   INTEGER,
    sample_size BIGINT,
    itemsets    BIGINT,
    majority    BIGINT,
    change      BIGINT,
    stable      INTEGER,
    borderline  BIGINT,
    needed      BIGINT
);

CREATE VIEW sqlfim.runs AS
SELECT run_id, dataset, method, status, verified, baskets, sample_size, min_support, epsilon, delta,
       seed, settings, note, started_at, seconds
FROM sqlfim_store.runs;

CREATE VIEW sqlfim.segments AS
SELECT run_id, segment, baskets, skipped
FROM sqlfim_store.roots;

CREATE VIEW sqlfim.itemsets AS
SELECT run_id, s.segment, i.items, len(i.items) AS size,
       round(i.observed * (s.baskets / s.counted))::BIGINT AS count,
       i.observed / s.counted AS support,
       support / (1 + r.tolerance) AS support_low,
       CASE WHEN r.tolerance IS NOT NULL THEN least(1, support / (1 - r.tolerance)) END
           AS support_high
FROM sqlfim_store.itemsets AS i
JOIN sqlfim_store.roots AS s USING (run_id, root)
JOIN sqlfim_store.runs AS r USING (run_id)
WHERE r.status = 'finished';

CREATE VIEW sqlfim.latest_itemsets AS
SELECT *
FROM itemsets
WHERE run_id = (SELECT max(run_id) FROM sqlfim_store.runs WHERE status = 'finished');

CREATE VIEW sqlfim.votes AS
WITH tally AS (
    SELECT run_id, candidate, count(*) AS votes
    FROM sqlfim_store.ballots
    GROUP BY run_id, candidate
)
SELECT run_id, items, votes
FROM sqlfim_store.candidates
JOIN tally USING (run_id, candidate);

CREATE VIEW sqlfim.iterations AS
SELECT * FROM sqlfim_store.iterations;
