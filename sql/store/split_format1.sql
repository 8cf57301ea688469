-- Copies one dataset's rows out of a table that all datasets shared in format 1.
CREATE TABLE $own AS
SELECT * EXCLUDE (dataset_id) REPLACE ($kept AS kept), NULL::DOUBLE[] AS worth
FROM sqlfim_store.$shared
WHERE dataset_id = $dataset_id
