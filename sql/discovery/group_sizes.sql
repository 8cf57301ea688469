-- Yields the number of baskets in group A, in group B, and in both.
SELECT count(*) FILTER (in_a), count(*) FILTER (in_b), count(*) FILTER (in_a AND in_b)
FROM $grouped
