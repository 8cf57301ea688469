-- Sets up one connection, so that no setting of the user's or of the machine's changes an answer.
SET SESSION default_order = 'ASC';
SET SESSION default_null_order = 'NULLS_LAST';
SET SESSION default_collation = '';
SET SESSION preserve_insertion_order = true;
SET SESSION preserve_identifier_case = true;
SET SESSION integer_division = false;
SET SESSION ieee_floating_point_ops = true;
SET SESSION TimeZone = 'UTC';
SET SESSION Calendar = 'gregorian';

-- Results reach NumPy through Arrow's plain types.
SET SESSION arrow_output_version = '1.0';
SET SESSION arrow_large_buffer_size = false;
SET SESSION arrow_lossless_conversion = false;
SET SESSION arrow_output_list_view = false;
SET SESSION produce_arrow_string_view = false;

-- A name in a query is never a Python variable's.
SET SESSION python_enable_replacements = false;
SET SESSION enable_progress_bar = false;

-- Pairs are counted in an array, and not in a hash table, where their numbers fit in 24 bits.
SET SESSION perfect_ht_threshold = 24;
