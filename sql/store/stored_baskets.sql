-- Yields one dataset's packed baskets, with their ids.
SELECT position, head, tail, id_number, id_text, kept, worth
FROM sqlfim_store.baskets
WHERE dataset_id = $dataset_id
