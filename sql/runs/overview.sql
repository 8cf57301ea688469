-- Yields a run's itemsets from some size up. Everybody knows the best sellers, so those come last.
SELECT *
FROM sqlfim.itemsets
WHERE run_id = $run_id AND size >= $min_size
ORDER BY size = 1, count DESC, size, items, segment
