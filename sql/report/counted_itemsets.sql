-- Yields a family's itemsets with their supports: those that it lists, and every single item.
SELECT root, items, count, observed / counted AS support, value
FROM $counts
JOIN $roots USING (root)
WHERE listed OR len(items) = 1
