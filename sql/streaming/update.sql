-- Sets columns of a stream's rows in one of the tables that it owns.
UPDATE sqlfim_store.$table
SET $assignments
WHERE stream_id = $stream_id
