-- Yields the positions of the baskets whose time, `by_1`, lies more than an age before the latest.
SELECT position
FROM $rows
WHERE epoch_us(by_1) < epoch_us($latest::TIMESTAMP) - epoch_us($age::INTERVAL)
