-- Yields the ids of up to `limit` rules, such that every item keeps its own best ones, both to it
-- and from it: its highest lifts (the lowest ids), its simplest rules and its most common ones.
WITH placed AS (
    SELECT id, least(
        row_number() OVER (PARTITION BY root, item, leads_to ORDER BY id),
        row_number() OVER (PARTITION BY root, item, leads_to ORDER BY size, confidence DESC, id),
        row_number() OVER (PARTITION BY root, item, leads_to ORDER BY support DESC, id)
    ) AS place
    FROM $entries
),
best AS (
    SELECT id
    FROM placed
    GROUP BY id
    ORDER BY min(place), id
    LIMIT $limit
)
FROM best
ORDER BY id
