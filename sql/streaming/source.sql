-- Yields how much of a file a stream has taken, if any.
SELECT baskets, digest
FROM sqlfim_store.stream_sources
WHERE stream_id = $stream_id AND path = $path
