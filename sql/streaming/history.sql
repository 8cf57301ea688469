-- Yields the support of each chosen itemset in each period.
SELECT batch, items::VARCHAR[] AS items, coalesce(count, 0) / baskets AS support, time
FROM $sizes
CROSS JOIN $chosen
LEFT JOIN $counted USING (root, member)
ORDER BY root, support DESC, items
