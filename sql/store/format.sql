-- Yields the file's format version: the Alembic revision that it was last upgraded to.
SELECT version_num FROM sqlfim_store.alembic_version
