-- Yields what people call the items of one dataset.
SELECT label, name
FROM sqlfim_store.item_names
WHERE dataset_id = $dataset_id
