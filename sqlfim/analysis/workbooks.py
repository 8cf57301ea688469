"""Rows as an Excel workbook, in which an itemset is readable text and no text is a formula."""

import math
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyRelation
from xlsxwriter import Workbook  # type: ignore[import-untyped]
from xlsxwriter.exceptions import FileCreateError  # type: ignore[import-untyped]

from sqlfim.analysis.tables import listed, surveyed
from sqlfim.errors import LimitError

# Excel's own limits. A sheet's first row is the header.
MOST_ROWS, MOST_COLUMNS, MOST_CHARACTERS, MOST_DIGITS = 1_048_575, 16_384, 32_767, 15
FIRST_YEAR = 1900

#: A column is as wide as its first cells need, within these numbers of characters.
_NARROWEST, _WIDEST, _CELLS_MEASURED = 12, 60, 100


def write_workbook(rows: DuckDBPyRelation, path: Path) -> None:
    """One sheet, with a header that stays in view and filters. Empty columns are left out."""
    total, empty = surveyed(rows, rows.columns)
    if total > MOST_ROWS or len(rows.columns) > MOST_COLUMNS:
        raise LimitError(
            f"A sheet holds {MOST_ROWS:,} rows of {MOST_COLUMNS:,} columns, and there are "
            f"{total:,} of {len(rows.columns):,}: give a --limit, or write .csv or .parquet."
        )
    header, rows = _writable(rows, empty)
    options = {
        "constant_memory": True,
        "tmpdir": path.parent,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
    }
    try:
        with Workbook(path, options) as book:
            sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
            # Left to itself, `write` takes some text for a formula or a link.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, total, len(header) - 1)
            first_rows = rows.limit(_CELLS_MEASURED).fetchall()
            for place, cells in enumerate(zip(header, *first_rows, strict=True)):
                sheet.set_column(place, place, _width(cells))
            sheet.write_row(0, 0, header, bold)
            for number, row in enumerate(rows.iter_rows(), 1):
                sheet.write_row(number, 0, map(_cell, row))
    except FileCreateError as error:
        raise error.args[0] from error  # the OSError, which says what the disk refused


def _writable(rows: DuckDBPyRelation, empty: set[str]) -> tuple[list[str], DuckDBPyRelation]:
    """The names and the rows of the columns that have something to write, or of all if none has."""
    header, cells = [], []
    for at, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1):
        if name not in empty or empty == set(rows.columns):
            header.append(name)
            # Excel knows no time zones, so such a time is written out.
            cells.append(f"#{at}::VARCHAR" if "time zone" in kind.id else f"#{at}")
    return header, rows.select(", ".join(cells))


def _width(cells: tuple[Any, ...]) -> int:
    shown = (_cell(cell) for cell in cells)
    longest = max(len(str(cell)) for cell in shown if isinstance(cell, str | date))
    return min(max(longest + 3, _NARROWEST), _WIDEST)  # the filter's button takes three


def _cell(value: Any) -> Any:
    """The value itself if Excel can hold it without loss, and otherwise its text."""
    if value is None or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, int | Decimal):
        if len(Decimal(value).as_tuple().digits) <= MOST_DIGITS:
            return value
    elif isinstance(value, date) and value.year >= FIRST_YEAR:
        return value
    text = listed(value) if isinstance(value, list) else str(value)
    if len(text) > MOST_CHARACTERS:
        raise LimitError(
            f"A cell holds {MOST_CHARACTERS:,} characters, and one has {len(text):,}: "
            "write .csv or .parquet."
        )
    return text
