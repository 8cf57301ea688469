-- Yields one dataset's pooled baskets.
SELECT ticket, position, head, tail, kept, worth
FROM sqlfim_store.pool
WHERE dataset_id = $dataset_id
