-- Removes the rows that meet a condition from one of a stream's tables.
DELETE FROM sqlfim_store.$table
WHERE stream_id = $stream_id AND $condition
