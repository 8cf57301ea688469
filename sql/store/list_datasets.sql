-- Yields the datasets, by name.
SELECT * FROM sqlfim.datasets ORDER BY name
