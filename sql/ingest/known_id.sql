-- Yields a basket id that a dataset has both before a position and from it on, if there is one.
WITH ids AS NOT MATERIALIZED (
    SELECT position, coalesce(id_text, coalesce(id_number, position + 1)::VARCHAR) AS id
    FROM $table
)
SELECT id
FROM ids
WHERE position < $first AND id IN (SELECT id FROM ids WHERE position >= $first)
LIMIT 1
