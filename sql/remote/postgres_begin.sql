-- PostgreSQL. Makes the transaction one snapshot, and has cursors planned for all of their rows.
SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;
SET LOCAL cursor_tuple_fraction = 1
