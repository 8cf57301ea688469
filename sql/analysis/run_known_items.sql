-- Yields the items that can be asked of a run: those that it holds, under the names that they had,
-- and the others of its dataset.
WITH held AS (
    SELECT DISTINCT unnest(items) AS label
    FROM sqlfim_store.itemsets
    WHERE run_id = $run_id AND (len(items) = 1 OR NOT $has_subsets)
),
named AS (
    SELECT label, name FROM sqlfim_store.run_names WHERE run_id = $run_id
)
SELECT label, name FROM held LEFT JOIN named USING (label)
UNION ALL
SELECT label, name FROM $others ANTI JOIN held USING (label)
