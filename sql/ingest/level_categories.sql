-- Yields the categories that a dataset has at one level.
SELECT DISTINCT category
FROM sqlfim_store.item_categories
WHERE dataset_id = $dataset_id AND level = $level
