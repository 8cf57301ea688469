-- Yields the items of every keyed itemset, by id.
SELECT items FROM $keyed ORDER BY id
