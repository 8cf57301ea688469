-- Yields the label of every item that a stream has met.
SELECT label
FROM sqlfim_store.stream_items
JOIN sqlfim_store.streams USING (stream_id)
WHERE name = $name
