-- Yields the highest id that a known file has, or 0.
SELECT coalesce(max(file_id), 0)
FROM sqlfim_store.known_files
