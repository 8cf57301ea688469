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
    seconds         DOUBLE,

    -- These tell whether the run's baskets can still be had, to resume it or to count on them again.
    dataset_version     BIGINT,
    dataset_annotations BIGINT,
    fingerprint         VARCHAR  -- a digest of the baskets that --where chose, and of their segments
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
    observed BIGINT,    -- its count among the root's counted baskets
    value    DOUBLE,    -- what its own items are worth there, in the baskets that hold them all
    names    VARCHAR[]  -- in the order of `items`; looking them up would make the view slow
);

-- The names that a run's items had when it was mined.
CREATE TABLE sqlfim_store.run_names (
    run_id INTEGER,
    label  VARCHAR,
    name   VARCHAR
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
