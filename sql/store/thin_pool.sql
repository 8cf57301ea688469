-- Removes a Bernoulli sample from a dataset's pool.
DELETE FROM sqlfim_store.pool
WHERE dataset_id = $dataset_id AND position IN (
    SELECT position
    FROM (FROM sqlfim_store.pool WHERE dataset_id = $dataset_id) TABLESAMPLE $sample
)
