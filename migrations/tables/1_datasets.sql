-- Datasets and their items. Each dataset's baskets are in a table that is made with it: see
-- sql/store/create_baskets.sql.
CREATE SCHEMA IF NOT EXISTS sqlfim_store;
CREATE SCHEMA IF NOT EXISTS sqlfim;

-- The file's format, as Alembic keeps it.
CREATE TABLE sqlfim_store.alembic_version (version_num VARCHAR PRIMARY KEY);

CREATE SEQUENCE sqlfim_store.dataset_ids;

-- A replaced dataset gets a new id, so (dataset_id, version) names one state of the baskets for good.
CREATE TABLE sqlfim_store.datasets (
    dataset_id     INTEGER NOT NULL,
    name           VARCHAR NOT NULL,
    baskets        BIGINT NOT NULL,
    items          INTEGER NOT NULL,
    longest_basket INTEGER NOT NULL,
    kept           VARCHAR NOT NULL,  -- JSON: the SQL type of each kept column, by name, in order
    settings       VARCHAR NOT NULL,  -- JSON: what an append must know of the earlier loads
    link           VARCHAR,           -- JSON: where the baskets are, if not in this file
    pool_rate      DOUBLE NOT NULL,   -- the share of baskets in the pool; 0 when there is none
    version        BIGINT,            -- rises whenever its baskets change
    annotations    BIGINT,            -- rises whenever its categories change
    has_values     BOOLEAN,
    recipe         VARCHAR,           -- JSON: how its loads filtered, valued, named and cut the rows
    next_position  BIGINT             -- positions have gaps once baskets are forgotten
);

-- Codes run from 0, and the lower ones go to the items that were frequent early in the first load.
CREATE TABLE sqlfim_store.items (
    dataset_id INTEGER,
    code       INTEGER,
    label      VARCHAR,
    count      BIGINT
);

-- These two go by label, so they can hold products that no basket has yet.
CREATE TABLE sqlfim_store.item_names (
    dataset_id INTEGER,
    label      VARCHAR,
    name       VARCHAR
);

CREATE TABLE sqlfim_store.item_categories (
    dataset_id INTEGER,
    label      VARCHAR,
    level      VARCHAR,  -- the name of the --category column, such as 'aisle'
    category   VARCHAR   -- such as 'dairy'
);
