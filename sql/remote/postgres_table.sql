-- PostgreSQL. Yields the table with a name, taken to the letter or else as in SQL, and whether all
-- of its rows have addresses. Those of a view have none, nor have those of a foreign partition.
WITH RECURSIVE parts AS (
    SELECT coalesce(to_regclass(quote_ident($name)), to_regclass($name))::oid AS oid, true AS is_top
    UNION
    SELECT inhrelid, false
    FROM pg_inherits
    JOIN parts ON inhparent = parts.oid
)
SELECT min(oid::regclass::text) FILTER (WHERE is_top) AS relation,
       bool_and(relkind IN ('r', 'm', 'p')) AS has_addresses,
       bool_or(relhassubclass) AS is_partitioned
FROM parts
JOIN pg_class USING (oid)
