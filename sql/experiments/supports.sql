-- Yields itemsets with their supports in a sample.
SELECT items::VARCHAR[] AS items, count / $size AS support
FROM $itemsets
