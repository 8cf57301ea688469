-- Yields whether some pooled baskets come by ticket as it is. They do until an append adds to them.
SELECT coalesce(bool_and(follows), true)
FROM (SELECT ticket >= lag(ticket) OVER () AS follows FROM $rows)
