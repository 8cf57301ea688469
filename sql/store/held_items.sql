-- Yields the number of items that some basket of a dataset holds.
SELECT count(*)
FROM sqlfim_store.items
WHERE dataset_id = $dataset_id AND count > 0
