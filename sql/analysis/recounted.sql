-- Yields recounted itemsets. The listed ones are the run's own, and the others their subsets.
SELECT root, items, c.count AS observed, c.count, c.value, l.root IS NOT NULL AS listed
FROM $counted AS c
LEFT JOIN $listed AS l USING (root, items)
WHERE c.count > 0 AND NOT list_contains($skipped::INTEGER[], root)
