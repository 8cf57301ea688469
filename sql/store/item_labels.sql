-- Yields each code of a dataset with its item's label.
SELECT code, label AS entry
FROM sqlfim_store.items
WHERE dataset_id = $dataset_id
