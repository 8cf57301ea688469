-- The public views of datasets.

CREATE OR REPLACE VIEW sqlfim.datasets AS
SELECT name, baskets, items, longest_basket, json_keys(kept) AS kept_columns
FROM sqlfim_store.datasets;

CREATE OR REPLACE VIEW sqlfim.items AS
WITH categorized AS (
    SELECT dataset_id, label, map_from_entries(list((level, category) ORDER BY level ASC)) AS categories
    FROM sqlfim_store.item_categories
    GROUP BY dataset_id, label
)
SELECT d.name AS dataset, i.label AS item, i.count, i.count::DOUBLE / d.baskets AS support,
       n.name, c.categories
FROM sqlfim_store.items AS i
JOIN sqlfim_store.datasets AS d USING (dataset_id)
LEFT JOIN sqlfim_store.item_names AS n USING (dataset_id, label)
LEFT JOIN categorized AS c USING (dataset_id, label)
WHERE i.count > 0;

-- sqlfim makes sqlfim_store.baskets again whenever a dataset comes or goes.
CREATE OR REPLACE VIEW sqlfim.baskets AS
SELECT dataset, basket, list_sort(labels, 'ASC') AS items, kept,
       CASE WHEN worth IS NOT NULL THEN coalesce(list_sum(worth), 0) END AS value,
       list_select(worth, list_grade_up(labels, 'ASC')) AS item_values
FROM sqlfim_store.baskets;
