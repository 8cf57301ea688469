-- Yields one dataset's items, by code.
SELECT code, label, count
FROM sqlfim_store.items
WHERE dataset_id = $dataset_id
ORDER BY code
