"""Standard output: rows as a table, or in a format for other programs."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from sqlfim.analysis.formats import TABLE_ROWS, Format
from sqlfim.analysis.text import printable
from sqlfim.cli.options import Listing
from sqlfim.cli.terminal import say
from sqlfim.errors import ParameterError, StoreError

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

    from sqlfim import Database


def emit(
    database: "Database",
    rows: "DuckDBPyRelation",
    listing: Listing,
    for_more: str = "--limit N shows more, and --format csv all.",
) -> None:
    """Print the rows, or write them to the listing's `output`. A result's summary comes first.

    A table that stops short says so, and what to do `for_more`.
    """
    from sqlfim.analysis.result import Result

    if isinstance(rows, Result) and rows.summary():
        say(rows.summary())
    format, output, limit = listing.chosen_format(), listing.output, listing.limit
    if format == Format.table and not output:
        _print_table(rows, TABLE_ROWS if limit is None else limit, for_more)
        return
    rows = rows if limit is None else rows.limit(limit)
    if output:
        database.export(rows, output, format=format)
        say(f"Wrote {output}.")
        return
    if format.is_binary and sys.stdout.isatty():
        raise ParameterError(f"The {format} format is not for a terminal: give an --output file.")
    with TemporaryDirectory() as room:
        database.export(rows, Path(room, "rows"), format=format)
        _print_file(Path(room, "rows"))


@contextmanager
def printing() -> Iterator[None]:
    """A block that writes to standard output, whose reader may leave at any time."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would complain of the same fault.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        closed = isinstance(error, BrokenPipeError)
        reason = "its reader closed the pipe" if closed else error.strerror
        raise StoreError(f"The output is incomplete: {reason}.") from error


def _print_table(rows: "DuckDBPyRelation", limit: int, for_more: str) -> None:
    from sqlfim.analysis.exports import as_table

    first = as_table(rows, limit)
    encoding = sys.stdout.encoding or "utf-8"
    with printing():
        sys.stdout.write(first.text().encode(encoding, "backslashreplace").decode(encoding))
    if first.shown < first.total:
        say(f"{first.footnote.removesuffix('.')}: {for_more}")


def _print_file(path: Path) -> None:
    with printing(), path.open("rb") as file:
        if sys.stdout.isatty():
            for line in file:
                print(printable(line.decode().removesuffix("\n")))
        else:
            shutil.copyfileobj(file, sys.stdout.buffer)
