-- Yields the number of items in the longest of some itemsets, or 0 if there are none.
SELECT coalesce(max(len(items)), 0)
FROM $counts
