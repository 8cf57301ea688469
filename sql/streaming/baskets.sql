-- Yields, as one root, a stream's baskets in a range of ticks that had come by a given batch.
SELECT 0 AS root, batch, tick, head, tail
FROM sqlfim_store.stream_baskets
WHERE stream_id = $stream_id AND tick > $after AND tick <= $until AND batch <= $batch
