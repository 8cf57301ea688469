-- PostgreSQL. Reads a table with a row for each item of a basket. Yields its baskets.
SELECT $key AS key, array_agg($item) AS items
FROM $table
WHERE $named
GROUP BY 1
