-- Yields the most frequent itemsets. Smaller ones win ties, so each comes with all of its subsets.
FROM $counts
ORDER BY observed DESC, len(items), items
LIMIT $limit
