-- Streams: their recent baskets, the itemsets that they track, their answers and their events.
CREATE SEQUENCE sqlfim_store.stream_ids;

CREATE TABLE sqlfim_store.streams (
    stream_id       INTEGER,
    name            VARCHAR,
    settings        VARCHAR,  -- JSON: its options
    batches         BIGINT,
    baskets         BIGINT,   -- all that it was given, the late ones included
    late            BIGINT,   -- older than the window as they came, or without a time
    skipped_batches BIGINT,   -- those after which there were too many itemsets
    skipped         BOOLEAN,  -- the last batch was one
    events          BIGINT,
    clock           BIGINT,   -- the tick at which the window ends
    labels_kept     BIGINT,   -- how many labels were left when the unused ones were last dropped
    time_format     VARCHAR,  -- how its sources have spelled their times
    from_format1    BOOLEAN,  -- it began in format 1, which kept no basket ids

    -- These keep a stray time from moving the window: see sqlfim/streaming/clock.py.
    waiting_tick  BIGINT,
    rival_clock   BIGINT,
    votes_for     BIGINT,
    votes_against BIGINT
);

CREATE TABLE sqlfim_store.stream_items (
    stream_id INTEGER,
    code      INTEGER,
    label     VARCHAR
);

CREATE TABLE sqlfim_store.stream_baskets (
    stream_id   INTEGER,
    batch       BIGINT,
    tick        BIGINT,  -- its time in microseconds under a duration, or else its number, from 1
    head        UBIGINT,
    tail        INTEGER[],
    time        TIMESTAMP,
    id          VARCHAR,  -- for a basket from a file: the user's id for it, if any,
    file_id     BIGINT,   -- the file, as `known_files` has it,
    file_basket BIGINT    -- and its place among that file's baskets, from 0
);

-- The tracked itemsets: the frequent ones, and those that could soon be.
CREATE TABLE sqlfim_store.stream_members (
    stream_id INTEGER,
    member    BIGINT,  -- it keeps this number for as long as it is tracked
    codes     INTEGER[],
    items     VARCHAR[]
);

-- The members that are frequent now.
CREATE TABLE sqlfim_store.stream_answers (
    stream_id      INTEGER,
    member         BIGINT,
    count          BIGINT,
    window_baskets BIGINT,
    support        DOUBLE,
    midpoint       BIGINT,  -- the batch at which CBSW dates its verdict
    announced      DOUBLE   -- the support that the itemset had at its last event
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

-- What keeps a pushed batch from being counted twice.
CREATE TABLE sqlfim_store.stream_batch_ids (
    stream_id INTEGER,
    batch     BIGINT,
    batch_id  VARCHAR
);
