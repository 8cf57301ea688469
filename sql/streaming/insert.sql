-- Adds rows to one of a stream's tables.
INSERT INTO sqlfim_store.$table BY NAME
SELECT $stream_id AS stream_id, *
FROM $rows
