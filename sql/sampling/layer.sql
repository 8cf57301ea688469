-- Yields one draw's baskets, with their places in the whole order.
SELECT $first + rowid AS place, *
FROM $table
