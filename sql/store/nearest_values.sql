-- Yields the values of a text column that are most like one of the texts that a user typed, and
-- among equals the commonest.
SELECT value
FROM (SELECT $column AS value, count(*) AS baskets FROM $rows GROUP BY value)
WHERE value IS NOT NULL
ORDER BY list_max(
             [jaro_winkler_similarity(lower(value), lower(text)) FOR text IN $typed::VARCHAR[]]
         ) DESC,
         baskets DESC, value
LIMIT $most
