-- Yields a dataset's baskets between two positions, each with a hash of what it holds.
SELECT position AS place,
       hash(head, tail, coalesce(id_text, id_number::VARCHAR), $meanings) AS content
FROM $table
WHERE position >= $first AND position < $before
