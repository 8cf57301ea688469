-- Yields the stored baskets whose heads and tails pass a test.
FROM $table
WHERE $condition
