-- PostgreSQL. Yields a row if a JSON column's first value is a list.
SELECT true
FROM (SELECT $item::jsonb AS first FROM $table WHERE $item::jsonb <> 'null' LIMIT 1) AS probe
WHERE jsonb_typeof(first) = 'array'
