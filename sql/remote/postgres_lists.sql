-- PostgreSQL. Reads a table with a basket a row. Yields all of its baskets, or a sample.
SELECT $key AS key, coalesce($item, '{}') AS items
FROM $table $sample
