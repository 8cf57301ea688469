-- Yields, for each item, how many rules lead to it and how many follow from it.
SELECT root, [item] AS items,
       count(*) FILTER (leads_to) AS "leading",
       count(*) FILTER (NOT leads_to) AS "following"
FROM $entries
GROUP BY root, item
ORDER BY root, item
