-- Yields the count of the n-th most frequent item.
SELECT min(count)
FROM (SELECT count FROM $items ORDER BY count DESC LIMIT $n)
