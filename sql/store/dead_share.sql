-- Yields the share of a table's stored rows that are deleted, but still take up space.
SELECT 1 - (SELECT count(*) FROM $table) / greatest(estimated_size, 1)
FROM duckdb_tables()
WHERE database_name = current_database() AND schema_name || '.' || table_name = $name
