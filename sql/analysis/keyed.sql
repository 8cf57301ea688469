-- Yields itemsets with integer keys. A key is the XOR of its items' hashes, so the key of a subset
-- takes one more XOR. Ids rise with the count, and give equal rules a natural order.
SELECT (row_number() OVER (ORDER BY root, observed, len(items), items) - 1)::INTEGER AS id,
       root, items, observed, count, value, listed,
       list_transform(items, lambda item: hash($salt || item)) AS hashes,
       list_aggregate(hashes, 'bit_xor') AS key
FROM $counts
