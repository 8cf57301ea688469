-- Stores copied baskets. They get no ids, so the baskets view numbers them.
INSERT INTO sqlfim_store.baskets BY NAME
SELECT $dataset_id AS dataset_id, position, head, tail, kept, worth
FROM $rows
