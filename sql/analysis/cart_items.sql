-- Yields the items that are not to be offered to each cart, each by the id of its itemset of one in
-- a root. They are those that it holds and, for a row of a categorical table, the other values of
-- its columns: `size=small` rules out `size=large`.
SELECT cart, root, id AS code, bool_or(items[1] = item) AS is_held
FROM $entries
JOIN $keyed
  ON len(items) = 1
 AND if($is_categorical, split_part(items[1], '=', 1), items[1])
     = if($is_categorical, split_part(item, '=', 1), item)
GROUP BY cart, root, id
