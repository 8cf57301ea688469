"""The DuckDB file: its connection, transactions, catalog and SQL steps."""
