-- PostgreSQL. Yields the columns of the table with a name, taken to the letter or else as in SQL.
SELECT c.oid::regclass::text AS relation,
       c.relkind IN ('r', 'm', 'p') AS stored,
       c.relhassubclass AS partitioned,
       a.attname::text AS name,
       t.typcategory = 'A' AS is_array
FROM pg_class AS c
JOIN pg_attribute AS a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_type AS t ON t.oid = a.atttypid
WHERE c.oid = coalesce(to_regclass(quote_ident($name)), to_regclass($name))
