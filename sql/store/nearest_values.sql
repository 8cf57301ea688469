-- Yields the values of a text column that are most like one of the texts that a user typed. Where
-- some are very like one, only those are yielded.
WITH scored AS (
    SELECT $column AS value, count(*) AS baskets,
           list_max(
               [jaro_winkler_similarity(lower(value), lower(text)) FOR text IN $typed::VARCHAR[]]
           ) AS likeness
    FROM $rows
    WHERE value IS NOT NULL
    GROUP BY value
)
SELECT value
FROM scored
QUALIFY rank() OVER (ORDER BY likeness > 0.85 DESC) = 1
ORDER BY likeness DESC, baskets DESC, value
LIMIT $most
