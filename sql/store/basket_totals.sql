-- Yields the number of baskets in a table, and the length of the longest.
SELECT count(*), coalesce(max(bit_count(head) + len(tail)), 0)
FROM $table
