-- Each kind of window keeps its state in tables of its own, with a named column for each number.
-- A `member` is one of the stream's tracked itemsets: `stream_members` has its items.

CREATE TABLE sqlfim_store.exact_windows (
    stream_id    INTEGER,
    baskets      BIGINT,  -- in the window
    ceiling      BIGINT,  -- no untracked itemset has a higher count; NULL until the next recount
    tracked_from DOUBLE,  -- the support down to which the last recount mined
    slack        DOUBLE   -- the share of the threshold by which the next will try to mine below it
);

CREATE TABLE sqlfim_store.exact_counts (
    stream_id INTEGER,
    member    BIGINT,
    count     BIGINT  -- in the window; NULL while itemsets are being skipped
);

CREATE TABLE sqlfim_store.adaptive_windows (
    stream_id      INTEGER,
    marks          BIGINT[],  -- the ticks at which there are totals
    searched_batch BIGINT,    -- the batch after which new itemsets were last sought at an interval
    searched_tick  BIGINT
);

-- An itemset's count between two marks is the difference of its totals there.
CREATE TABLE sqlfim_store.adaptive_totals (
    stream_id INTEGER,
    member    BIGINT,
    mark      BIGINT,
    total     BIGINT
);

-- How badly the itemset's span of each length has predicted the recent batches. No row means 0.
CREATE TABLE sqlfim_store.adaptive_losses (
    stream_id    INTEGER,
    member       BIGINT,
    span_baskets BIGINT,
    loss         DOUBLE
);

CREATE TABLE sqlfim_store.cbsw_windows (
    stream_id     INTEGER,
    epoch_baskets MAP(BIGINT, BIGINT)  -- the size of each recent epoch, which is a batch
);

CREATE TABLE sqlfim_store.cbsw_members (
    stream_id     INTEGER,
    member        BIGINT,
    observed_from BIGINT,  -- an epoch
    last_frequent BIGINT,  -- the last epoch in which it was frequent
    window_epochs INTEGER  -- the length of its next window
);

-- No row means 0.
CREATE TABLE sqlfim_store.cbsw_counts (
    stream_id INTEGER,
    member    BIGINT,
    epoch     BIGINT,
    count     BIGINT
);
