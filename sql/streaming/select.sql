-- Yields a stream's rows in one of the tables that it owns.
SELECT * EXCLUDE (stream_id)
FROM sqlfim_store.$table
WHERE stream_id = $stream_id
