-- Yields the items of each cart, and the categories of those as further items.
SELECT cart, item FROM $entries
UNION
SELECT cart, category FROM $entries JOIN $categories ON label = item
