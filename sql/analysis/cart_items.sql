-- Yields the items of each cart that a root has, each by the id of its itemset of one.
SELECT DISTINCT cart, root, id AS code
FROM $entries
JOIN $keyed ON len(items) = 1 AND items[1] = item
