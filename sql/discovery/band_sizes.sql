-- Yields each band's baskets, their mean size, and how many pairs of items they hold in all.
SELECT root AS band, count(*) AS baskets, avg(size) AS mean_size,
       sum(size * (size - 1) / 2) AS pairs
FROM $banded
GROUP BY root
