-- Yields the itemsets that a stream tracks, in order.
SELECT member, codes
FROM sqlfim_store.stream_members
WHERE stream_id = $stream_id
ORDER BY member
