-- Yields how many itemsets a run has, how many of those have at least some size, and its segments.
SELECT count(*),
       count(*) FILTER ($min_size = 1 OR len(items) >= $min_size),
       (SELECT count(*) FROM sqlfim_store.roots WHERE run_id = $run_id)
FROM sqlfim_store.itemsets
WHERE run_id = $run_id
