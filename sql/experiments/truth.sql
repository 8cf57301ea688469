-- Reads exact counts. Yields the itemsets that an ε-close answer may hold, and marks those it must.
SELECT items::VARCHAR[] AS items, count, count >= $frequent AS frequent
FROM $itemsets
WHERE count >= $acceptable
