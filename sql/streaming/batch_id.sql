-- Yields the batch that was pushed under an id, if there is one.
SELECT batch
FROM sqlfim_store.stream_batch_ids
WHERE stream_id = $stream_id AND batch_id = $batch_id
