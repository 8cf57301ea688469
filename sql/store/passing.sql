-- Yields the baskets that pass a user's condition, which sees their kept columns and no others.
SELECT unnest(sqlfim_basket)
FROM (SELECT sqlfim_basket $columns FROM $rows AS sqlfim_basket)
WHERE $condition
