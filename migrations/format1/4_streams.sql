-- Streams: their recent baskets, the itemsets that they track, their answers and their events.
CREATE SEQUENCE sqlfim_store.stream_ids;

CREATE TABLE sqlfim_store.streams (
    stream_id       INTEGER NOT NULL,
    name            VARCHAR NOT NULL,
    settings        VARCHAR NOT NULL,  -- JSON
    batches         BIGINT NOT NULL,
    baskets         BIGINT NOT NULL,   -- all that it was given, the late ones included
    late            BIGINT NOT NULL,   -- older than the window as they came, or without a time
    skipped_batches BIGINT NOT NULL,   -- those after which there were too many itemsets
    skipped         BOOLEAN NOT NULL,  -- the last batch was one
    events          BIGINT NOT NULL,
    clock           BIGINT,            -- the highest tick so far
    state           VARCHAR NOT NULL   -- JSON: the window's own few numbers
);

CREATE TABLE sqlfim_store.stream_items (
    stream_id INTEGER,
    code      INTEGER,
    label     VARCHAR
);

CREATE TABLE sqlfim_store.stream_baskets (
    stream_id INTEGER,
    batch     BIGINT,
    tick      BIGINT,  -- its time in microseconds under a duration, or else its number, from 1
    head      UBIGINT,
    tail      INTEGER[]
);

-- The tracked itemsets: the frequent ones, and those that could soon be.
CREATE TABLE sqlfim_store.stream_members (
    stream_id INTEGER,
    member    INTEGER,
    codes     INTEGER[],
    items     VARCHAR[]
);

-- The window's state: in each row, one number for every member.
CREATE TABLE sqlfim_store.stream_vectors (
    stream_id INTEGER,
    name      VARCHAR,
    numbers   DOUBLE[]
);

-- The members that are frequent now.
CREATE TABLE sqlfim_store.stream_answers (
    stream_id      INTEGER,
    member         INTEGER,
    count          BIGINT,
    window_baskets BIGINT,
    support        DOUBLE,
    midpoint       BIGINT  -- the batch at which CBSW dates its verdict
);

CREATE TABLE sqlfim_store.stream_events (
    stream_id INTEGER,
    serial    BIGINT,  -- how many events there had been by the end of its batch
    batch     BIGINT,
    time      TIMESTAMP,
    event     VARCHAR,
    items     VARCHAR[],
    support   DOUBLE,
    midpoint  BIGINT
);

-- What keeps a batch or a file from being counted twice.
CREATE TABLE sqlfim_store.stream_batch_ids (
    stream_id INTEGER,
    batch     BIGINT,
    batch_id  VARCHAR
);

CREATE TABLE sqlfim_store.stream_sources (
    stream_id INTEGER,
    path      VARCHAR,
    baskets   BIGINT,
    digest    UBIGINT  -- of those baskets
);

CREATE VIEW sqlfim.streams AS
SELECT name, batches, baskets, late, skipped, skipped_batches,
       json_extract_string(settings, '$.window') AS "window", settings
FROM sqlfim_store.streams;

CREATE VIEW sqlfim.stream_itemsets AS
SELECT s.name AS stream, m.items, len(m.items) AS size, a.count, a.support, a.window_baskets,
       a.midpoint
FROM sqlfim_store.stream_answers AS a
JOIN sqlfim_store.stream_members AS m USING (stream_id, member)
JOIN sqlfim_store.streams AS s USING (stream_id);

CREATE VIEW sqlfim.stream_events AS
SELECT s.name AS stream, e.batch, e.time, e.event, e.items, e.support, e.midpoint
FROM sqlfim_store.stream_events AS e
JOIN sqlfim_store.streams AS s USING (stream_id);
