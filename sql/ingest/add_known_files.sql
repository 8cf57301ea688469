-- Adds to what a dataset or a stream knows of files.
INSERT INTO sqlfim_store.known_files BY NAME
SELECT $owner_id AS $owner, *
FROM $rows
