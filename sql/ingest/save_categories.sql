-- Gives its category to each item that has none yet at one level.
INSERT INTO sqlfim_store.item_categories
SELECT DISTINCT $dataset_id, label, $level, text
FROM $found
ANTI JOIN (
    FROM sqlfim_store.item_categories WHERE dataset_id = $dataset_id AND level = $level
) USING (label)
