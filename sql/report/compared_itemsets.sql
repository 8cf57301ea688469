-- Yields the itemsets on which segments are compared: each segment's most frequent, with all of
-- their subsets. `frequent_in` has the places on the page of the segments that list the itemset.
WITH placed AS (
    SELECT part, items, listed,
           row_number() OVER (PARTITION BY root ORDER BY observed DESC, len(items), items) AS place
    FROM $counts
    JOIN $parts USING (root)
),
chosen AS (
    SELECT items, min(place) AS place, count(*) OVER () AS total,
           coalesce(list(part ORDER BY part) FILTER (listed), []) AS frequent_in
    FROM placed
    GROUP BY items
    ORDER BY min(place), items
    LIMIT $limit
),
entries AS (
    SELECT *, unnest(items) AS label FROM chosen
)
SELECT items, frequent_in, total, list(code::INTEGER ORDER BY code) AS codes
FROM entries
JOIN $labels USING (label)
GROUP BY items, frequent_in, total, place
ORDER BY place, items
