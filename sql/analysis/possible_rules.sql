-- Yields how many rules the itemsets can form, confident or not.
SELECT coalesce(sum(2 ^ len(items) - 2), 0) FROM $counts WHERE listed
