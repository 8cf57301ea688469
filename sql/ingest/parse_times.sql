-- Yields each text as a time, by the first of the formats that fits it, or else NULL.
SELECT try_strptime(text, $formats::VARCHAR[])::TIMESTAMP AS time
FROM $texts
