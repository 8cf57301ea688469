"""The SQL steps, one to a file, in folders that mirror the package."""
