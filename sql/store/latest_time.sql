-- Yields the number of baskets without a time, `by_1`; the latest time; and whether that lies in
-- the future, in any time zone.
SELECT count(*) - count(by_1), max(by_1)::VARCHAR, max(by_1) > now() + INTERVAL 1 DAY
FROM $rows
