-- Yields recounted itemsets. The listed ones are the run's own, and the others their subsets.
SELECT root, items, c.count AS observed, c.count, NULL::DOUBLE AS value, w.root IS NOT NULL AS listed
FROM $counted AS c
LEFT JOIN $wanted AS w USING (root, items)
