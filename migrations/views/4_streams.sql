-- The public views of streams.

CREATE OR REPLACE VIEW sqlfim.streams AS
SELECT name, batches, baskets, late, skipped, skipped_batches,
       json_extract_string(settings, '$.window') AS "window", settings
FROM sqlfim_store.streams;

CREATE OR REPLACE VIEW sqlfim.stream_itemsets AS
SELECT s.name AS stream, m.items, len(m.items) AS size, a.count, a.support, a.window_baskets,
       a.midpoint
FROM sqlfim_store.stream_answers AS a
JOIN sqlfim_store.stream_members AS m USING (stream_id, member)
JOIN sqlfim_store.streams AS s USING (stream_id);

CREATE OR REPLACE VIEW sqlfim.stream_events AS
SELECT s.name AS stream, e.batch, e.time, e.event, e.items, e.support, e.midpoint
FROM sqlfim_store.stream_events AS e
JOIN sqlfim_store.streams AS s USING (stream_id);
