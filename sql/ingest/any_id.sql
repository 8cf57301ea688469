-- Yields a row if any basket of a dataset has an id of the user's.
SELECT position
FROM $table
WHERE id_number IS NOT NULL OR id_text IS NOT NULL
LIMIT 1
