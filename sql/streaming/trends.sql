-- Yields the itemsets that are frequent on one side, now or earlier, and rare on the other.
SELECT items::VARCHAR[] AS items, len(items) AS size,
       CASE WHEN frequent THEN 'rising' ELSE 'fading' END AS trend, support, earlier_support
FROM $compared
WHERE CASE WHEN frequent THEN earlier_support ELSE support END < $rare
ORDER BY trend DESC, abs(support - earlier_support) DESC, items
