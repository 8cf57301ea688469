-- Sets up a new connection. Pair counts of up to 2^23 cells go in an array, not a hash table.
SET perfect_ht_threshold = 24;
SET enable_progress_bar = false;
SET python_enable_replacements = false;
