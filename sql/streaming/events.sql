-- Yields a stream's retained events, oldest first.
SELECT *
FROM sqlfim.stream_events
WHERE stream = $name
ORDER BY batch, event, support DESC, items
