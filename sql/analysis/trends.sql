-- Yields the itemsets whose supports moved most, each with its history thinned to even steps.
WITH moved AS (
    SELECT items, max(support) - min(support) AS movement, count(*) AS points
    FROM $history
    GROUP BY items
    ORDER BY movement DESC, max(support) DESC, items
    LIMIT $limit
),
thinned AS (
    SELECT items, movement, batch, support
    FROM $history
    JOIN moved USING (items)
    QUALIFY (row_number() OVER (PARTITION BY items ORDER BY batch DESC) - 1)
            % ceil(points / $points) = 0
)
SELECT items, list(batch ORDER BY batch) AS batches, list(support ORDER BY batch) AS supports
FROM thinned
GROUP BY items, movement
ORDER BY movement DESC, items
