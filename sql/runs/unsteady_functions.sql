-- Yields those of some words that name a function whose result may change, or a user's macro.
SELECT DISTINCT function_name
FROM duckdb_functions()
WHERE function_name IN (SELECT unnest($words::VARCHAR[]))
  AND (stability <> 'CONSISTENT' OR NOT internal)
