-- Yields the code of one item.
SELECT code
FROM sqlfim_store.items
WHERE dataset_id = $dataset_id AND label = $label
