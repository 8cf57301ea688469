-- Gives a scaled dataset the names, or the categories, that its original's items have.
INSERT INTO sqlfim_store.$table BY NAME
SELECT $dataset_id AS dataset_id, *
FROM $rows
