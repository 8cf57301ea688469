-- Yields the path of every file that baskets were read from.
SELECT unnest(settings ->> '$$.sources[*]')
FROM sqlfim_store.datasets
