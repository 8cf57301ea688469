-- Yields the itemsets that can bear on one basket: those with at most one item that it lacks.
FROM $counts
WHERE len(list_filter(items, lambda item: NOT list_contains($basket::VARCHAR[], item))) <= 1
