-- Yields a stream's present itemsets as the public view has them, in a single root.
SELECT 0 AS root, *
FROM sqlfim.stream_itemsets
WHERE stream = $name
