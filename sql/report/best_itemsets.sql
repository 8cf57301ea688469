-- Yields up to `limit` itemsets, the most frequent first, each with the number that its root has.
-- Every root keeps its most frequent and its most valuable ones, and all roots keep equally many.
WITH placed AS (
    SELECT *,
           row_number() OVER (PARTITION BY root ORDER BY support DESC, len(items), items) AS place,
           count(*) OVER (PARTITION BY root) AS total
    FROM $itemsets
),
best AS (
    FROM placed
    ORDER BY least(place, row_number() OVER (PARTITION BY root ORDER BY value DESC, place)), root, place
    LIMIT $limit
)
SELECT * EXCLUDE (place), len(items) AS size
FROM best
ORDER BY root, place
