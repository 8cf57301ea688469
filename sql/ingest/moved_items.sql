-- Yields the number of items that a source puts in another category than the dataset has them in.
SELECT count(DISTINCT label)
FROM $found
JOIN sqlfim_store.item_categories USING (label)
WHERE dataset_id = $dataset_id AND level = $level AND category <> text
