-- Yields the memory limit in bytes, over the number of threads.
SELECT parse_formatted_bytes(current_setting('memory_limit')) // current_setting('threads')
