-- Yields the numbers that a stream keeps for its tracked itemsets.
SELECT name, numbers
FROM sqlfim_store.stream_vectors
WHERE stream_id = $stream_id
