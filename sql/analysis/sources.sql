-- Yields the path of every file that baskets were read from. Format 1 had a dataset's in its settings.
SELECT path
FROM sqlfim_store.known_files
WHERE path IS NOT NULL
UNION
SELECT unnest(settings ->> '$$.sources[*]')
FROM sqlfim_store.datasets
