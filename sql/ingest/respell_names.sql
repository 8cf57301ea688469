-- In a dataset that folds case, respells each listed product as the baskets have come to spell it.
UPDATE sqlfim_store.item_names AS listed
SET label = held.label
FROM sqlfim_store.items AS held
WHERE listed.dataset_id = $dataset_id AND held.dataset_id = $dataset_id
  AND lower(listed.label) = lower(held.label) AND listed.label <> held.label
