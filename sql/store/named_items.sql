-- Yields the label of each of a dataset's items, with its name if it has one.
SELECT label, name
FROM (SELECT label FROM sqlfim_store.items WHERE dataset_id = $dataset_id)
LEFT JOIN $names USING (label)
