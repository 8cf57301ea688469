-- Yields the tracked itemsets that are frequent now, the most frequent first.
SELECT member, support
FROM sqlfim_store.stream_answers
WHERE stream_id = $stream_id
ORDER BY support DESC, member
