"""Rows as a table for people to read, in a terminal or a notebook."""

import json
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from html import escape
from itertools import chain, zip_longest
from typing import Any

from duckdb import DuckDBPyRelation
from rich.cells import cell_len

from sqlfim.analysis.names import names_column
from sqlfim.analysis.text import printable
from sqlfim.store.faults import translated
from sqlfim.store.steps import identifier

_NEEDS_QUOTES = re.compile('[,"{}]')
#: Money and expected counts. Other numbers are shares or ratios, and get four decimals.
_TWO_DECIMALS = ("value", "expected")
#: Numbers outside this range are written with an exponent.
_LEAST_PLAIN, _MOST_PLAIN = 0.001, 1e12
#: Whole floats that reach this are taken for ids or years, and not for shares or ratios.
_LEAST_ID = 100
#: An itemset that is wider than this is broken between two of its items.
_WIDEST_ITEMSET = 60
#: A table of the first rows has only this many entries of a list, and says how many more there are.
_LONGEST_LIST = 30

Cells = list[Any]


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

    @property
    def footnote(self) -> str:
        """What says that rows were left out, if any were."""
        return f"Showing {self.shown:,} of {self.total:,} rows." if self.shown < self.total else ""

    def text(self) -> str:
        """Aligned for a terminal. A long itemset goes on over further lines."""
        columns = [[_lines(cell) for cell in (each.name, *each.cells)] for each in self.columns]
        widths = [max(map(cell_len, chain.from_iterable(cells))) for cells in columns]
        header, *rows = zip(*columns, strict=True)
        rule = [["-" * width] for width in widths]
        return "".join(
            self._text_line(line, widths)
            for row in (header, rule, *rows)
            for line in zip_longest(*row, fillvalue="")
        )

    def html(self) -> str:
        """The same as an HTML table, of the class that notebooks style for data frames."""
        head = self._html_row("th", [column.name for column in self.columns])
        rows = zip(*(column.cells for column in self.columns), strict=True)
        body = "".join(self._html_row("td", list(row)) for row in rows)
        footnote = f"\n<small>{self.footnote}</small>" if self.footnote else ""
        return (
            f'<table class="dataframe"><thead>{head}</thead><tbody>{body}</tbody></table>{footnote}'
        )

    def _text_line(self, cells: tuple[str, ...], widths: list[int]) -> str:
        padded = []
        for column, cell, width in zip(self.columns, cells, widths, strict=True):
            gap = " " * (width - cell_len(cell))
            padded.append(gap + cell if column.numeric else cell + gap)
        return "  ".join(padded).rstrip() + "\n"

    def _html_row(self, tag: str, cells: list[str]) -> str:
        sides = ("right" if column.numeric else "left" for column in self.columns)
        tagged = (
            f'<{tag} style="text-align: {side}">{escape(cell)}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(tagged)}</tr>\n"


def table(
    rows: DuckDBPyRelation,
    limit: int | None = None,
    *,
    hidden: Collection[str] = (),
    by_name: bool = False,
) -> TextTable:
    """The first rows, without the `hidden` columns and those that say nothing.

    With `by_name`, a column of items shows their names, where the rows have those too.
    """
    # Python needs a further package for a time zone, and people need only the text.
    readable = ", ".join(
        f"#{at}::VARCHAR" if kind.id.startswith("time") else f"#{at}"
        for at, kind in enumerate(rows.types, 1)
    )
    with translated():
        first = (rows if limit is None else rows.limit(limit)).select(readable).fetchall()
        values = [[row[at] for row in first] for at in range(len(rows.columns))]
        columns = dict(zip(rows.columns, values, strict=True))
        blank = {name for name, cells in columns.items() if set(map(type, cells)) == {type(None)}}
        # Later rows may have what the first ones lack.
        total, blank = surveyed(rows, blank) if len(first) == limit else (len(first), blank)
    left_out = {*hidden, *blank, *_repetitive(columns)}
    if by_name:
        left_out |= _put_names_in_place(columns)
    longest = None if limit is None else _LONGEST_LIST
    shown = [
        Column(
            printable(name),
            [_cell(name, cell, longest) for cell in _as_integers(name, cells)],
            any(map(_is_number, cells)),
        )
        for name, cells in zip(rows.columns, values, strict=True)
        if name not in left_out or left_out >= columns.keys()
    ]
    return TextTable(shown, len(first), total)


def surveyed(rows: DuckDBPyRelation, columns: Collection[str]) -> tuple[int, set[str]]:
    """How many rows there are, and which of the `columns` have no value in any of them."""
    counts = ["count(*)", *(f"count({identifier(name).text})" for name in columns)]
    ((total, *filled),) = rows.aggregate(", ".join(counts)).fetchall()
    return total, {name for name, count in zip(columns, filled, strict=True) if not count}


def listed(items: list[Any]) -> str:
    """As `a, b`, with quotes around a label that could be mistaken for two."""
    return ", ".join(
        json.dumps(label, ensure_ascii=False) if _NEEDS_QUOTES.search(label) else label
        for label in map(str, items)
    )


def itemset(items: list[Any]) -> str:
    """As `{a, b}`."""
    return "{" + listed(items) + "}"


def _lines(cell: str) -> list[str]:
    first, *others = re.split("(?<=,) ", cell) if cell.startswith("{") else [cell]
    lines = [first]
    for item in others:
        if cell_len(f"{lines[-1]} {item}") > _WIDEST_ITEMSET:
            lines.append("")
        lines[-1] += f" {item}"
    return lines


def _repetitive(columns: dict[str, Cells]) -> set[str]:
    """Bounds that equal what they bound, and the id of a listing's one run or stream."""
    repetitive = {
        bound
        for name in {"support", "confidence", "lift"} & columns.keys()
        for bound in (f"{name}_low", f"{name}_high")
        if columns.get(bound) == columns[name]
    }
    if {"support", "count"} <= columns.keys():
        repetitive |= {name for name in ("run_id", "stream") if len({*columns.get(name, ())}) < 2}
    return repetitive


def _put_names_in_place(columns: dict[str, Cells]) -> set[str]:
    """Write names over the labels that they stand for, and give the columns that they came from.

    A name that two of the items share is followed by the label, so that they can be told apart.
    """
    sources = {name: names_column(name) for name in columns if names_column(name) in columns}
    names: dict[str, str] = {}
    for column, source in sources.items():
        for labels, called in zip(columns[column], columns[source], strict=True):
            if called is not None:
                names.update(zip(_as_list(labels), _as_list(called), strict=True))
    uses = Counter(names.values())
    names |= {label: f"{name} ({label})" for label, name in names.items() if uses[name] > 1}

    def renamed(cell: Any) -> Any:
        return list(map(renamed, cell)) if isinstance(cell, list) else names.get(cell, cell)

    for column in sources:
        columns[column][:] = map(renamed, columns[column])
    return set(sources.values())


def _as_list(cell: Any) -> list[Any]:
    return cell if isinstance(cell, list) else [cell]


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool)


def _as_integers(column: str, cells: Cells) -> Cells:
    """pandas makes floats of a column of ids that has a blank. They are shown as the ids were."""
    filled = [cell for cell in cells if cell is not None]
    are_whole = all(isinstance(cell, float) and cell.is_integer() for cell in filled)
    if not (filled and are_whole) or column.startswith(_TWO_DECIMALS) or max(filled) < _LEAST_ID:
        return cells
    return [cell if cell is None else int(cell) for cell in cells]


def _cell(column: str, value: object, longest_list: int | None) -> str:
    if column == "p_value" and value == 0:
        return "<1e-300"  # too small for a float
    if isinstance(value, float):
        if column.startswith(_TWO_DECIMALS) and (value == 0 or 1 <= abs(value) < _MOST_PLAIN):
            return f"{value:.2f}"
        plain = value == 0 or _LEAST_PLAIN <= abs(value) < _MOST_PLAIN
        return f"{value:.4f}" if plain else f"{value:.2e}"
    if isinstance(value, list):
        shown = value[:longest_list]
        more = f" and {len(value) - len(shown):,} more" if len(shown) < len(value) else ""
        return printable(itemset(shown)) + more
    return "" if value is None else printable(str(value))
