-- Yields the categories of one dataset's items: at most one for each item and level.
SELECT label, level, category
FROM sqlfim_store.item_categories
WHERE dataset_id = $dataset_id
