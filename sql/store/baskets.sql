-- Yields one dataset's packed baskets, in load order.
SELECT position, head, tail, kept
FROM sqlfim_store.baskets
WHERE dataset_id = $dataset_id
