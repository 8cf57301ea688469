-- Yields what a dataset or a stream knows of files, oldest first, where a condition holds.
SELECT * EXCLUDE (dataset_id, stream_id)
FROM sqlfim_store.known_files
WHERE $owner = $owner_id AND ($condition)
ORDER BY file_id, bytes NULLS FIRST, path
