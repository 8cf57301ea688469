-- Yields the stored baskets at some positions, in load order.
FROM $table
SEMI JOIN $positions USING (position)
ORDER BY position
