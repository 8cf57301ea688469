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

-- Format 1 had all this in a JSON object, and in named lists with a number for each member.
CREATE TEMP TABLE sqlfim_old_numbers AS
SELECT *
FROM (
    SELECT stream_id, name,
           regexp_replace(name, ' \d+$', '') AS kind,
           try_cast(regexp_extract(name, '\d+$') AS BIGINT) AS key,
           unnest(range(len(numbers))) AS member,
           unnest(numbers) AS number
    FROM sqlfim_store.stream_vectors
)
WHERE NOT isnan(number);

CREATE TEMP TABLE sqlfim_old_streams AS
SELECT *, settings ->> 'window' AS kind
FROM sqlfim_store.streams;

INSERT INTO sqlfim_store.exact_windows
SELECT stream_id, state ->> 'baskets', state ->> 'ceiling', state ->> 'tracked_from',
       coalesce(state ->> 'slack', '0.5')
FROM sqlfim_old_streams
WHERE kind NOT IN ('adaptive', 'cbsw') AND batches > 0;

INSERT INTO sqlfim_store.exact_counts
SELECT stream_id, member, number FROM sqlfim_old_numbers WHERE kind = 'count';

INSERT INTO sqlfim_store.adaptive_windows
SELECT stream_id, state -> 'marks',
       coalesce(state ->> '$.searched[0]', '0'), coalesce(state ->> '$.searched[1]', '0')
FROM sqlfim_old_streams
WHERE kind = 'adaptive' AND batches > 0;

INSERT INTO sqlfim_store.adaptive_totals
SELECT stream_id, member, key, number FROM sqlfim_old_numbers WHERE kind = 'total';

-- Its nine spans were numbered from 0. These are their lengths, as it worked them out.
INSERT INTO sqlfim_store.adaptive_losses
WITH thresholds AS (
    SELECT stream_id, string_split(settings ->> 'min_support', '/')::DOUBLE[] AS fraction,
           fraction[1] / coalesce(fraction[2], 1) AS support,
           2 * ln(1 / 0.05::DOUBLE) * (1 - support) / (0.05::DOUBLE ** 2 * support) AS chernoff
    FROM sqlfim_old_streams
)
SELECT stream_id, member, ceil(greatest(chernoff / 256, 8 / support) * 2 ** key), number
FROM sqlfim_old_numbers
JOIN thresholds USING (stream_id)
WHERE kind = 'loss';

INSERT INTO sqlfim_store.cbsw_windows
SELECT stream_id,
       map(range(batches, batches - json_array_length(state, 'sizes')::BIGINT, -1),
           (state -> 'sizes')::BIGINT[])
FROM sqlfim_old_streams
WHERE kind = 'cbsw' AND batches > 0;

INSERT INTO sqlfim_store.cbsw_members
SELECT stream_id, member,
       max(number) FILTER (kind = 'since'),
       max(number) FILTER (kind = 'frequent at'),
       max(number) FILTER (kind = 'window')
FROM sqlfim_old_numbers
WHERE kind IN ('since', 'frequent at', 'window')
GROUP BY stream_id, member;

INSERT INTO sqlfim_store.cbsw_counts
SELECT stream_id, member, key, number FROM sqlfim_old_numbers WHERE kind = 'epoch' AND number > 0;

-- A member now keeps its number for as long as it is tracked, so the numbers only ever rise.
ALTER TABLE sqlfim_store.stream_members ALTER member TYPE BIGINT;

-- `announced` is the support that the itemset had at its last event.
CREATE OR REPLACE TABLE sqlfim_store.stream_answers AS
SELECT answers.* REPLACE (answers.member::BIGINT AS member), old.number AS announced
FROM sqlfim_store.stream_answers AS answers
JOIN sqlfim_old_numbers AS old USING (stream_id, member)
WHERE old.kind = 'announced';

-- Under a duration, a basket's time is also its tick.
CREATE OR REPLACE TABLE sqlfim_store.stream_baskets AS
SELECT baskets.*,
       CASE WHEN regexp_matches(kind, '^\d.*[a-z]$') THEN make_timestamp(tick) END AS time,
       NULL::VARCHAR AS id,         -- for a basket from a file: the user's id for it, if any,
       NULL::BIGINT AS file_id,     -- the file, as `known_files` has it,
       NULL::BIGINT AS file_basket  -- and its place among that file's baskets, from 0
FROM sqlfim_store.stream_baskets AS baskets
JOIN sqlfim_old_streams USING (stream_id)
ORDER BY baskets.rowid;

CREATE OR REPLACE TABLE sqlfim_store.streams AS
SELECT * EXCLUDE (state, kind),
       -- How many labels were left when the unused ones were last dropped.
       coalesce(state ->> 'labels', '0')::BIGINT AS labels_kept,
       NULL::VARCHAR AS time_format,  -- as it was inferred, such as 'day-first'
       true AS from_format1,
       -- These keep a stray time from moving the window: see sqlfim/streaming/clock.py.
       NULL::BIGINT AS waiting_tick,
       NULL::BIGINT AS rival_clock,
       0::BIGINT AS votes_for,
       0::BIGINT AS votes_against
FROM sqlfim_old_streams;

DROP TABLE sqlfim_store.stream_vectors;
DROP TABLE sqlfim_old_numbers;
DROP TABLE sqlfim_old_streams;
