-- Removes the names of a dataset's items.
DELETE FROM sqlfim_store.item_names
WHERE dataset_id = $dataset_id
