-- Yields how many of a dataset's items have a category at each level, and with no level, a name.
SELECT level, count(*)
FROM (
    SELECT dataset_id, label, level FROM sqlfim_store.item_categories
    UNION ALL
    SELECT dataset_id, label, NULL FROM sqlfim_store.item_names
)
SEMI JOIN (FROM sqlfim_store.items WHERE count > 0) USING (dataset_id, label)
WHERE dataset_id = $dataset_id
GROUP BY level
ORDER BY level
