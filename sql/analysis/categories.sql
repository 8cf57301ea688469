-- Yields each of a dataset's items with its categories at some levels, by their labels in a run.
SELECT label AS item, level || '=' || category AS label, category AS name
FROM sqlfim_store.item_categories
WHERE dataset_id = $dataset_id AND list_contains($levels::VARCHAR[], level)
