-- Yields the rows of the children in each tail, as the function made by recoding.py gives them.
SELECT unnest($project(prefix, head, tail), max_depth := 2)
FROM $rows
