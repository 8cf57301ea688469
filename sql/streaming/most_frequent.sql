-- Yields the itemsets that are most frequent in a stream now.
SELECT items
FROM sqlfim_store.stream_answers
JOIN sqlfim_store.stream_members USING (stream_id, member)
WHERE stream_id = $stream_id
ORDER BY support DESC, len(items), items
LIMIT $top
