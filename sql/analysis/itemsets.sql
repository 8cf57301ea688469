-- Yields the wanted itemsets, the most frequent first.
SELECT * EXCLUDE (root)
FROM $listing
WHERE $wanted
ORDER BY $frequency DESC, root, size, items
