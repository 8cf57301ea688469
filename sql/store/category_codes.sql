-- Yields the codes of the items in a category that is typed as `level=category`, in any case.
SELECT code
FROM sqlfim_store.item_categories
JOIN sqlfim_store.items USING (dataset_id, label)
WHERE dataset_id = $dataset_id AND lower(level || '=' || category) = lower($typed)
QUALIFY rank() OVER (ORDER BY level || '=' || category = $typed DESC) = 1  -- the exact spelling wins
