-- Yields the stored counts of the items that reach a count, without their labels.
SELECT code, count
FROM $items
WHERE count >= $least
