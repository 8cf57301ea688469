"""Standard output: rows as a table, or in a format for other programs."""

from pathlib import Path
from typing import TYPE_CHECKING

from sqlfim.cli.options import Format

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

    from sqlfim import Database


def emit(
    database: "Database",
    rows: "DuckDBPyRelation",
    format: Format | None = None,
    output: Path | None = None,
    limit: int | None = None,
) -> None:
    """Print the rows, or write them to `output`."""
    print(rows if limit is None else rows.limit(limit))
