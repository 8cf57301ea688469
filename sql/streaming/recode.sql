-- Renumbers the tails of a stream's baskets. The new codes are in the order of the old.
UPDATE sqlfim_store.stream_baskets
SET tail = $recoded(tail)
WHERE stream_id = $stream_id
