-- Yields the streams, by name.
SELECT * FROM sqlfim.streams ORDER BY name
