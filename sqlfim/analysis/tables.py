"""Rows as a table for people to read."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from duckdb import DuckDBPyRelation
from rich.cells import cell_len

from sqlfim.analysis.text import printable
from sqlfim.store.faults import translated
from sqlfim.store.steps import identifier

_NEEDS_QUOTES = re.compile('[,"{}]')
_BOUNDS = {"support_low", "support_high"}


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]
    numeric: bool


@dataclass(frozen=True)
class TextTable:
    """The first `shown` of `total` rows."""

    columns: list[Column]
    shown: int
    total: int

    def text(self) -> str:
        aligned = []
        for column in self.columns:
            cells = [column.name, *column.cells]
            width = max(map(cell_len, cells))
            cells.insert(1, "-" * width)
            gaps = [(cell, " " * (width - cell_len(cell))) for cell in cells]
            aligned.append([gap + cell if column.numeric else cell + gap for cell, gap in gaps])
        return "".join("  ".join(line).rstrip() + "\n" for line in zip(*aligned, strict=True))


def table(rows: DuckDBPyRelation, limit: int | None = None) -> TextTable:
    """The first rows, without the columns that say nothing."""
    # Python needs a further package for a time zone, and people need only the text.
    readable = ", ".join(
        f"#{at}::VARCHAR" if kind.id.startswith("time") else f"#{at}"
        for at, kind in enumerate(rows.types, 1)
    )
    with translated():
        first = (rows if limit is None else rows.limit(limit)).select(readable).fetchall()
        values = [[row[at] for row in first] for at in range(len(rows.columns))]
        total, silent = len(first), _silent(dict(zip(rows.columns, values, strict=True)))
        if total == limit:
            # Later rows may have what the first ones lack.
            blank = [name for name in silent if set(values[rows.columns.index(name)]) == {None}]
            counts = ["count(*)", *(f"count({identifier(name).text})" for name in blank)]
            total, *filled = rows.aggregate(", ".join(counts)).fetchall()[0]
            silent -= {name for name, count in zip(blank, filled, strict=True) if count}
    columns = [
        Column(printable(name), _cells(column), any(map(_is_number, column)))
        for name, column in zip(rows.columns, values, strict=True)
        if name not in silent or silent == set(rows.columns)
    ]
    return TextTable(columns, len(first), total)


def itemset(items: list[Any]) -> str:
    """As `{a, b}`, with quotes around a label that could be mistaken for two."""
    labels = map(str, items)
    quoted = (json.dumps(x, ensure_ascii=False) if _NEEDS_QUOTES.search(x) else x for x in labels)
    return "{" + ", ".join(quoted) + "}"


def _silent(columns: dict[str, list[Any]]) -> set[str]:
    silent = {name for name, cells in columns.items() if cells and cells.count(None) == len(cells)}
    silent |= {name for name in _BOUNDS & columns.keys() if columns[name] == columns.get("support")}
    if {"support", "count"} <= columns.keys():  # a listing of one run's or one stream's results
        silent |= {name for name in ("run_id", "stream") if len(set(columns.get(name, ()))) == 1}
    return silent


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _cells(values: list[Any]) -> list[str]:
    return [printable(_cell(value)) for value in values]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if value == 0 or 0.001 <= abs(value) < 1e12 else f"{value:.2e}"
    if isinstance(value, list):
        return itemset(value)
    return "" if value is None else str(value)
