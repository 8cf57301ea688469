-- Yields packed baskets without their kept columns, and with their values or else NULL.
SELECT * EXCLUDE (kept, worth), $worth AS worth
FROM $rows
