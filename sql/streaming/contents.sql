-- Yields a stream's baskets that came from files, each with a hash of what it holds.
-- The places of two files lie too far apart to meet.
SELECT (file_id << 40) + file_basket AS place, hash(head, tail, id, time) AS content
FROM sqlfim_store.stream_baskets
WHERE stream_id = $stream_id AND file_id IS NOT NULL
