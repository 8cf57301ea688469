-- Yields itemsets with their supports, the smallest itemsets first.
SELECT observed / counted AS support, items
FROM $counts
JOIN $roots USING (root)
ORDER BY len(items), observed DESC, items
