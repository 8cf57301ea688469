-- Yields a run's numbers of itemsets, of those with at least some size, of segments, and of the
-- segments that it skipped.
SELECT *
FROM (
    SELECT count(*), count(*) FILTER (len(items) >= $min_size)
    FROM sqlfim_store.itemsets
    WHERE run_id = $run_id
), (
    SELECT count(*) AS segments, count(*) FILTER (skipped) AS skipped
    FROM sqlfim_store.roots
    WHERE run_id = $run_id
)
