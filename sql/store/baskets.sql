-- Yields one dataset's packed baskets, in load order.
SELECT position, head, tail, kept, worth
FROM $table
