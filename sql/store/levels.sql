-- Yields the levels at which a dataset's items have categories, the finest first.
SELECT level
FROM $categories
GROUP BY level
ORDER BY count(DISTINCT category) DESC, level
