-- Yields the baskets that pass a user's condition. Each row is packed into one struct, so that the
-- condition sees only kept columns, and a column that is called `head` is the user's own.
-- The list of columns is that struct, and then the likes of `kept.country AS country`.
SELECT unnest(sqlfim_basket)
FROM (SELECT $columns FROM $rows AS sqlfim_basket)
WHERE $condition
