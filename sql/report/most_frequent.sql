-- Yields the most frequent itemsets of every root, equally many of each, and up to `limit` in all.
-- Smaller ones win ties, so each comes with all of its subsets.
FROM $counts
ORDER BY row_number() OVER (PARTITION BY root ORDER BY observed DESC, len(items), items), root
LIMIT $limit
