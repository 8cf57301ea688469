-- Removes a Bernoulli sample from a dataset's pool.
DELETE FROM $pool
WHERE position IN (SELECT position FROM $pool TABLESAMPLE $sample)
