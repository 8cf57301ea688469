-- Yields the items that a source puts in another category than the dataset has them in, as
-- (label, the dataset's category, the source's).
SELECT DISTINCT label, category, text
FROM $found
JOIN sqlfim_store.item_categories USING (label)
WHERE dataset_id = $dataset_id AND level = $level AND category <> text
ORDER BY label
