-- Reads baskets tagged with a root. Yields them as the rows of the first prefixes, the empty ones.
SELECT root::INTEGER AS prefix, head, tail
FROM $baskets
