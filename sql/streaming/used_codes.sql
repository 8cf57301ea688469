-- Yields the codes in the tails of a stream's baskets.
SELECT DISTINCT unnest(tail) AS code
FROM sqlfim_store.stream_baskets
WHERE stream_id = $stream_id
