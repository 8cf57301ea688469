-- Yields each distinct itemset as the rising codes of its items.
WITH entries AS (
    SELECT items, unnest(items) AS label
    FROM (SELECT DISTINCT items::VARCHAR[] AS items FROM $itemsets)
)
SELECT list_sort(list(code)) AS codes
FROM entries
JOIN $labels USING (label)
GROUP BY items
