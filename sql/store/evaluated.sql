-- Yields the baskets, each with the values of a user's expressions, as in `month(day) AS by_1`.
-- Each row is packed into one struct meanwhile, so that the expressions see only kept columns.
-- The list of columns is that struct, and then the likes of `kept.day AS day`.
SELECT $values
FROM (SELECT $columns FROM $rows AS sqlfim_basket)
