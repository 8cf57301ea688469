-- Yields whether some itemsets can be sorted by value, as they can if there are none at all.
SELECT count(value) > 0 OR count(*) = 0
FROM $counts
