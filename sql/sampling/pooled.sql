-- Yields the pooled baskets in a range of tickets. The pool is stored by ticket, so no more is read.
SELECT ticket, position, head, tail, kept, worth
FROM sqlfim_store.pool
WHERE dataset_id = $id AND ticket >= $low AND ticket < $high
