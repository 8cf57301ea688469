-- Yields a stream's labels, by code.
SELECT label
FROM sqlfim_store.stream_items
WHERE stream_id = $stream_id
ORDER BY code
