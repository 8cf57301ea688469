-- Yields one dataset's packed baskets, in load order.
SELECT position, head, tail, kept, worth
FROM sqlfim_store.baskets
WHERE dataset_id = $dataset_id
