"""The Python API: a database, its runs and its streams."""
