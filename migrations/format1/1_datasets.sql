-- Datasets and their baskets. Views name no catalog and never say "sqlfim.", so the file can be
-- given any name.
CREATE SCHEMA IF NOT EXISTS sqlfim;

CREATE SEQUENCE sqlfim_store.dataset_ids;

-- A replaced dataset gets a new id, and an append only adds baskets, so (dataset_id, baskets)
-- names one state of the data for good.
CREATE TABLE sqlfim_store.datasets (
    dataset_id     INTEGER NOT NULL,
    name           VARCHAR NOT NULL,
    baskets        BIGINT NOT NULL,
    items          INTEGER NOT NULL,
    longest_basket INTEGER NOT NULL,
    kept           VARCHAR NOT NULL,  -- JSON: the SQL type of each kept column, by name, in order
    settings       VARCHAR NOT NULL,  -- JSON: what an append must know of the earlier loads
    link           VARCHAR,           -- JSON: where the baskets are, if not in this file
    pool_rate      DOUBLE NOT NULL    -- the share of baskets in the pool; 0 when there is none
);

-- Codes run from 0, and the lower ones go to the items that were frequent early in the first load.
CREATE TABLE sqlfim_store.items (
    dataset_id INTEGER,
    code       INTEGER,
    label      VARCHAR,
    count      BIGINT
);

CREATE TABLE sqlfim_store.baskets (
    dataset_id INTEGER,
    position   BIGINT,     -- from 0, in load order
    head       UBIGINT,    -- bit c is set when the basket holds the item with code c < 64
    tail       INTEGER[],  -- its other codes, rising
    id_number  BIGINT,     -- the user's id for it, if that is a plain integer
    id_text    VARCHAR,    -- ... or if it is anything else
    kept       VARCHAR[]   -- its values in the kept columns
);

-- A Bernoulli sample of each large dataset. Ticket order is a uniformly random order.
CREATE TABLE sqlfim_store.pool (
    dataset_id INTEGER,
    ticket     DOUBLE,
    position   BIGINT,
    head       UBIGINT,
    tail       INTEGER[],
    kept       VARCHAR[]
);

CREATE VIEW sqlfim.datasets AS
SELECT name, baskets, items, longest_basket, json_keys(kept) AS kept_columns
FROM sqlfim_store.datasets;

CREATE VIEW sqlfim.items AS
SELECT d.name AS dataset, i.label AS item, i.count, i.count / d.baskets AS support
FROM sqlfim_store.items AS i
JOIN sqlfim_store.datasets AS d USING (dataset_id);

CREATE VIEW sqlfim.baskets AS
WITH entries AS (
    SELECT dataset_id, position,
           unnest(list_filter(range(64), lambda c: (head >> c::UBIGINT) & 1 = 1) || tail) AS code
    FROM sqlfim_store.baskets
),
contents AS (
    SELECT dataset_id, position, list_sort(list(label)) AS items
    FROM entries
    JOIN sqlfim_store.items USING (dataset_id, code)
    GROUP BY dataset_id, position
)
SELECT d.name AS dataset,
       coalesce(b.id_text, coalesce(b.id_number, b.position + 1)::VARCHAR) AS basket,
       coalesce(c.items, []) AS items,
       map(json_keys(d.kept), b.kept) AS kept
FROM sqlfim_store.baskets AS b
JOIN sqlfim_store.datasets AS d USING (dataset_id)
LEFT JOIN contents AS c USING (dataset_id, position);
