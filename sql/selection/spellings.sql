-- Yields the labels of some items, each with its name if it has one.
SELECT label, name
FROM (SELECT label FROM $items)
LEFT JOIN $names USING (label)
