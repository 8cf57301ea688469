-- Yields each band's baskets, their mean size, and how many pairs they hold in all. A basket's size
-- counts the items that it was loaded with, and its entries those of the levels that were asked for.
SELECT band, count(*) AS baskets, avg(size) AS mean_size, sum(entries * (entries - 1) / 2) AS pairs
FROM (SELECT band, size, bit_count(head) + len(tail) AS entries FROM $banded)
GROUP BY band
ORDER BY band
