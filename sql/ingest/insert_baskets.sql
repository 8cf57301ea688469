-- Adds a stream of packed baskets to a dataset.
INSERT INTO sqlfim_store.baskets BY NAME
SELECT $dataset_id AS dataset_id, position, head, tail, id_number, id_text, kept, worth
FROM $rows
