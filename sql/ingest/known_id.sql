-- Yields a basket id that a dataset has both before a position and from it on, if there is one.
-- Old numbers are compared as numbers, since spelling them all would cost more than the append.
WITH added AS (
    SELECT coalesce(id_text, coalesce(id_number, position + 1)::VARCHAR) AS id,
           TRY_CAST(id AS BIGINT) AS number
    FROM $table
    WHERE position >= $first
)
SELECT id
FROM $table AS old
JOIN added ON old.id_text = id
WHERE position < $first
UNION ALL
SELECT id
FROM $table AS old
JOIN added ON coalesce(old.id_number, old.position + 1) = number
WHERE position < $first AND old.id_text IS NULL AND number::VARCHAR = id
LIMIT 1
