"""The file format.

`tables/` and `views/` are today's schema, from which a new file is made. An older file reaches the
same tables through Alembic's revisions in `versions/`, whose SQL is in a folder for each format.
"""
