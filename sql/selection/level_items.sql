-- Yields the items of some levels, each with the codes of the dataset's items that it stands for.
-- The likeliest to be frequent come first. A category has no count, which would take a scan.
WITH items AS (
    FROM $items WHERE count > 0
),
memberships AS (
    SELECT code, count, 'item' AS level, label, NULL AS category
    FROM items
    UNION ALL
    SELECT code, count, level, level || '=' || category, category
    FROM items JOIN $categories USING (label)
)
SELECT label, level, category, list(code) AS members,
       CASE WHEN category IS NULL THEN any_value(memberships.count) END AS count
FROM memberships
WHERE level IN (SELECT unnest($levels::VARCHAR[]))
GROUP BY label, level, category
ORDER BY sum(memberships.count) DESC, label
