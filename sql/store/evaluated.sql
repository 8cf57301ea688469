-- Yields the baskets, each with the values of a user's expressions on its kept columns.
SELECT unnest(sqlfim_basket) $values
FROM (SELECT sqlfim_basket $columns FROM $rows AS sqlfim_basket)
