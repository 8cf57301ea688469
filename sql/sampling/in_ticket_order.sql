-- Yields whether some pooled baskets are stored in the order of their tickets, as they are until an
-- append adds to the pool. A scan keeps that order: see preserve_insertion_order in settings.sql.
SELECT coalesce(bool_and(follows), true)
FROM (SELECT ticket >= lag(ticket) OVER () AS follows FROM $rows)
