-- Yields every item that a stream has met. A stream keeps no names.
SELECT label, NULL::VARCHAR AS name
FROM sqlfim_store.stream_items
JOIN sqlfim_store.streams USING (stream_id)
WHERE streams.name = $name
