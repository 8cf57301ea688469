-- Counts a family in a few baskets, in one join. Each member that a basket holds, and the empty set,
-- is extended by each later item of the basket: that reaches every member, and the family's border.
WITH baskets AS (
    SELECT root,
           list_filter(range(64), lambda c: (head >> c::UBIGINT) & 1 = 1)::INTEGER[] || tail AS items
    FROM $baskets
),
prefixes AS (
    SELECT root, []::INTEGER[] AS prefix, unnest(items) AS item
    FROM baskets
    UNION ALL
    SELECT root, codes, unnest(items)
    FROM baskets
    JOIN $members ON list_has_all(items, codes)
    WHERE len(codes) < $max_size
)
SELECT root, list_append(prefix, item) AS codes, count(*) AS count
FROM prefixes
WHERE item > coalesce(prefix[-1], -1)
GROUP BY ALL
