-- Yields the baskets in group A, in group B and in both, and the mean size of A's and of B's.
SELECT count(*) FILTER (in_a), count(*) FILTER (in_b), count(*) FILTER (in_a AND in_b),
       avg(size) FILTER (in_a), avg(size) FILTER (in_b)
FROM $grouped
