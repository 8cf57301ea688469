-- Removes one level of a dataset's categories.
DELETE FROM sqlfim_store.item_categories
WHERE dataset_id = $dataset_id AND level = $level
