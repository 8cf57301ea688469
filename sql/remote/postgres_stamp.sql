-- PostgreSQL. Yields a table's number of rows, and a checksum of some columns.
-- A record's hash is a weighted sum, so it is hashed again: or rows could trade values unseen.
SELECT count(*), sum(hashint8(hash_record_extended(ROW($columns), 0)))
FROM $table
