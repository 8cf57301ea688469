-- Yields the path of every file that baskets were read from.
SELECT unnest(settings ->> '$$.sources[*]')
FROM sqlfim_store.datasets
UNION
SELECT path
FROM sqlfim_store.stream_sources
