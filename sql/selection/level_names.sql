-- Yields the items' names, and for each category its value without its level, as a name.
SELECT label, name FROM $names
UNION ALL
SELECT label, category FROM $items WHERE category IS NOT NULL
