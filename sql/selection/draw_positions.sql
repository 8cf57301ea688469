-- Yields a sample of some positions. They are put in order first, so that a seed repeats it.
SELECT position
FROM (SELECT position FROM $positions ORDER BY position) TABLESAMPLE $sample
