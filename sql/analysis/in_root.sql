-- Yields the rows of one root.
FROM $rows WHERE root = $root
