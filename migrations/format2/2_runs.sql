-- Runs gain values and names, and say which baskets they were mined from.

-- The dataset's version and annotations when the run began. A run from format 1 has version 0, as
-- its dataset has, so `dataset_baskets` must still agree too.
ALTER TABLE sqlfim_store.runs ADD COLUMN dataset_version BIGINT DEFAULT 0;
ALTER TABLE sqlfim_store.runs ADD COLUMN dataset_annotations BIGINT DEFAULT 0;

-- A digest of the baskets that --where chose, and of the segments that --by put them in.
ALTER TABLE sqlfim_store.runs ADD COLUMN fingerprint VARCHAR;

-- What the itemset's own items are worth, in the root's counted baskets that hold them all.
ALTER TABLE sqlfim_store.itemsets ADD COLUMN value DOUBLE;

-- Its items' names, in the order of `items`. Looking them up would make the view slow.
ALTER TABLE sqlfim_store.itemsets ADD COLUMN names VARCHAR[];

-- The names that a run's items had when it was mined.
CREATE TABLE sqlfim_store.run_names (
    run_id INTEGER,
    label  VARCHAR,
    name   VARCHAR
);
