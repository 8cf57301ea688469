-- Yields the periods of a stream's history, the oldest first. A time is in JavaScript's milliseconds.
SELECT DISTINCT batch, epoch_ms(time) AS time
FROM $history
ORDER BY batch, time
