-- Sets up a new connection. Pair counts of up to 2^23 cells go in an array, not a hash table, and
-- tasks return to the scheduler now and then, or a long one would not see Ctrl-C.
SET perfect_ht_threshold = 24;
SET scheduler_process_partial = true;
SET enable_progress_bar = false;
SET python_enable_replacements = false;
