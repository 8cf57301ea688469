-- Datasets gain versions and values, and their items gain names and categories.
-- After this script, sqlfim/store/format1.py moves each dataset's baskets into a table of its own.

-- The version rises whenever the baskets change, so (dataset_id, version) names one state of them.
-- `annotations` rises whenever the categories change.
ALTER TABLE sqlfim_store.datasets ADD COLUMN version BIGINT DEFAULT 0;
ALTER TABLE sqlfim_store.datasets ADD COLUMN annotations BIGINT DEFAULT 0;
ALTER TABLE sqlfim_store.datasets ADD COLUMN has_values BOOLEAN DEFAULT false;
-- JSON: how its loads filtered, valued, named and cut the rows.
ALTER TABLE sqlfim_store.datasets ADD COLUMN recipe VARCHAR DEFAULT '{}';

-- Positions may have gaps once baskets are forgotten, so the next one is no longer their number.
ALTER TABLE sqlfim_store.datasets ADD COLUMN next_position BIGINT DEFAULT 0;
UPDATE sqlfim_store.datasets SET next_position = baskets;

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
