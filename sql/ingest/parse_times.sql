-- Yields each text as a time, by the first of the formats that fits it, or else NULL.
-- A time with an offset becomes UTC.
SELECT make_timestamp(epoch_us(try_strptime(text, $formats::VARCHAR[]))) AS time
FROM $texts
