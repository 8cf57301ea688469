"""The file format: Alembic revisions, and the SQL that each one runs."""
