-- Yields the items of each category that a text may mean, as (label of the category, codes). It is
-- typed in any case, as `aisle=dairy` or, if $may_be_bare, as `dairy`. The exact spelling wins.
SELECT level || '=' || category AS spelled, list(code ORDER BY code)
FROM sqlfim_store.item_categories
JOIN sqlfim_store.items USING (dataset_id, label)
WHERE dataset_id = $dataset_id
  AND (lower(spelled) = lower($typed) OR $may_be_bare AND lower(category) = lower($typed))
GROUP BY level, category
QUALIFY rank() OVER (ORDER BY $typed IN (level || '=' || category, category) DESC) = 1
ORDER BY spelled
