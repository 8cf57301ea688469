-- Yields the items of each cart, and the categories of those as further items.
SELECT cart, item FROM $entries
UNION
SELECT cart, label FROM $entries JOIN $categories USING (item)
