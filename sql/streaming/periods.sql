-- Yields a stream's baskets in a range of ticks, divided among roots in equal steps of an axis:
-- their batches or their ticks.
SELECT (($axis - min($axis) OVER ())::HUGEINT * $periods
        // (max($axis) OVER () + 1 - min($axis) OVER ()))::INTEGER AS root,
       batch, time, head, tail
FROM sqlfim_store.stream_baskets
WHERE stream_id = $stream_id AND tick > $after AND tick <= $until
