-- PostgreSQL. Yields the array types that extensions and users have added, whose elements are text.
SELECT typarray::bigint
FROM pg_type
WHERE typcategory IN ('S', 'E') AND typarray <> 0 AND typnamespace <> 'pg_catalog'::regnamespace
