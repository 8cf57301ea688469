-- Yields one row on a run beside an exact one at the same support.
WITH compared AS (
    SELECT found.support AS found, exact.support AS exact
    FROM (FROM sqlfim.itemsets WHERE run_id = $run_id) AS found
    FULL JOIN (FROM sqlfim.itemsets WHERE run_id = $exact) AS exact USING (items)
)
SELECT run_id AS run, method, coalesce(sample_size, baskets) AS baskets_read,
       round(seconds, 2) AS seconds,
       count(found) AS itemsets,
       count(*) FILTER (found IS NULL) AS missed,
       count(*) FILTER (exact IS NULL) AS extra,
       printf('%.1f%%', 100 * max(abs(found / exact - 1))) AS worst_error
FROM sqlfim.runs, compared
WHERE run_id = $run_id
GROUP BY ALL
