-- Yields each code of a dataset with its item's label and name. An item without one has its label.
SELECT code, {label: label, name: coalesce(name, label)} AS entry
FROM sqlfim_store.items
LEFT JOIN sqlfim_store.item_names USING (dataset_id, label)
WHERE dataset_id = $dataset_id
