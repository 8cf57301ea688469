-- Yields the baskets that pass a user's condition on their kept columns.
SELECT unnest(sqlfim_basket)
FROM (SELECT sqlfim_basket $columns FROM $rows AS sqlfim_basket)
WHERE $condition
