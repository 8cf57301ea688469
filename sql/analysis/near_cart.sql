-- Yields the itemsets that can bear on one cart: those with at most one item that it lacks.
FROM $counts
WHERE len(list_filter(items, lambda item: NOT list_contains($cart::VARCHAR[], item))) <= 1
