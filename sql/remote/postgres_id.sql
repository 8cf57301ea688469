-- PostgreSQL. Yields a part of a basket's id as trimmed text, or NULL if it is blank.
nullif(btrim($id::text, E' \t\r\n'), '') COLLATE "C"
