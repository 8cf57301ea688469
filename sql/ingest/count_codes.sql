-- Yields the number of codes that a dataset has given out, to forgotten items too.
SELECT count(*)
FROM sqlfim_store.items
WHERE dataset_id = $dataset_id
