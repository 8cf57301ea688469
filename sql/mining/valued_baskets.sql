-- Yields the baskets of the first so many roots, with their worths, if they have any.
SELECT root, head, tail, worth::DOUBLE[] AS worth
FROM $baskets
WHERE root < $roots AND worth IS NOT NULL
