-- Yields the wanted itemsets of a listing, the highest first by one column and then by frequency.
SELECT * EXCLUDE (root)
FROM $listing
WHERE $wanted
ORDER BY $sort DESC, $frequency DESC, root, size, items
