-- Yields the items that can be asked of a run, as (label, name): those that it holds, and the other
-- items and categories of its dataset. The names that it stored go before the dataset's.
WITH held AS (
    SELECT DISTINCT unnest(items) AS label
    FROM sqlfim_store.itemsets
    WHERE run_id = $run_id AND (len(items) = 1 OR NOT $has_subsets)
),
present AS (
    SELECT label, name FROM $items
    UNION ALL
    SELECT DISTINCT label, name FROM $categories
)
SELECT label, coalesce(stored.name, present.name) AS name
FROM present
FULL JOIN held USING (label)
LEFT JOIN $names AS stored USING (label)
