-- PostgreSQL. Yields a table's columns, each with the type of its values or of its arrays' elements.
-- A column compares loosely if it takes different texts for equal, as citext does.
SELECT a.attname::text AS name,
       own.typcategory = 'A' AS is_array,
       value.oid::bigint AS type_id,
       value.typname::text AS type_name,
       value.typname = 'citext' OR NOT coalesce(rules.collisdeterministic, true) AS compares_loosely
FROM pg_attribute AS a
JOIN pg_type AS declared ON declared.oid = a.atttypid
JOIN pg_type AS own ON own.oid = coalesce(nullif(declared.typbasetype, 0), declared.oid)
JOIN pg_type AS element ON element.oid = CASE own.typcategory WHEN 'A' THEN own.typelem ELSE own.oid END
JOIN pg_type AS value ON value.oid = coalesce(nullif(element.typbasetype, 0), element.oid)
LEFT JOIN pg_collation AS rules ON rules.oid = a.attcollation
WHERE a.attrelid = $name::regclass AND a.attnum > 0 AND NOT a.attisdropped
