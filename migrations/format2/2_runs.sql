-- Runs gain values and names.

-- What the itemset's own items are worth, in the root's counted baskets that hold them all.
ALTER TABLE sqlfim_store.itemsets ADD COLUMN value DOUBLE;

-- The names that a run's items had when it was mined.
CREATE TABLE sqlfim_store.run_names (
    run_id INTEGER,
    label  VARCHAR,
    name   VARCHAR
);
