"""The rows that the API gives: a DuckDB relation that prints as the command's table does."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from html import escape
from typing import Any, cast
from weakref import WeakKeyDictionary

import pyarrow as pa
from duckdb import DuckDBPyRelation

from sqlfim.analysis.formats import TABLE_ROWS
from sqlfim.analysis.tables import TextTable, table
from sqlfim.analysis.text import printable
from sqlfim.kinds import whole_number
from sqlfim.store.faults import translated
from sqlfim.store.flow import ROW_GROUP
from sqlfim.store.steps import Sql
from sqlfim.store.store import Store

#: A result with a `limit` prints all of its rows, up to this many.
MOST_PRINTED = 1_000


@dataclass(frozen=True)
class _Display:
    """How one result is shown."""

    summary: str
    hidden: frozenset[str]
    page: "Callable[[Result], str] | None"
    printed_rows: int = TABLE_ROWS


class Result(DuckDBPyRelation):
    """A DuckDB relation that prints as a table for people, with names in place of codes.

    `filter`, `order` and `limit` give a `Result` again. The other methods are DuckDB's own.
    """

    __slots__ = ()

    def summary(self) -> str:
        """What the rows mean, as the command says it. Many results need none."""
        return _displays[self].summary

    def table(self, limit: int | None = None) -> TextTable:
        """The rows as the command prints them."""
        return table(self, limit, hidden=_displays[self].hidden, by_name=True)

    def page(self) -> str:
        """A whole HTML page: the result's own, if it has one, or else its table."""
        if own := _displays[self].page:
            return own(self)
        return f'<!DOCTYPE html>\n<meta charset="utf-8">\n{self._html(self.table())}\n'

    def filter(self, *arguments: Any, **options: Any) -> "Result":
        return self._like_this(super().filter(*arguments, **options), summary="")

    def order(self, *arguments: Any, **options: Any) -> "Result":
        return self._like_this(super().order(*arguments, **options), summary="")

    def limit(self, n: int, offset: int = 0) -> "Result":
        return self._like_this(super().limit(n, offset), printed_rows=min(n, MOST_PRINTED))

    def show(self, **options: Any) -> None:
        """Print it. With any of DuckDB's options, DuckDB draws every column in its own way."""
        if options:
            super().show(**options)
        else:
            print(self)

    def __copy__(self) -> "Result":
        return self._like_this(self.select("*"))

    def __str__(self) -> str:
        first = self.table(_displays[self].printed_rows)
        lines = [*self._summary_lines(), first.text().removesuffix("\n"), first.footnote]
        return "\n".join(line for line in lines if line)

    __repr__ = __str__

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        """What a notebook shows."""
        first = self.table(_displays[self].printed_rows)
        return {"text/plain": str(self), "text/html": self._html(first)}

    def _html(self, shown: TextTable) -> str:
        summary = "".join(f"<p>{escape(line)}</p>\n" for line in self._summary_lines())
        return summary + shown.html()

    def _summary_lines(self) -> list[str]:
        return [printable(line) for line in self.summary().split("\n") if line]

    def _like_this(self, relation: DuckDBPyRelation, **changes: Any) -> "Result":
        return _displayed(relation, replace(_displays[self], **changes))


# DuckDB makes every relation itself, and lets a subclass add no attribute to one. So a relation
# becomes a `Result` by a change of class, and what it needs besides is kept here.
_displays: WeakKeyDictionary[Result, _Display] = WeakKeyDictionary()


def _displayed(relation: DuckDBPyRelation, display: _Display) -> Result:
    relation.__class__ = Result
    shown = cast(Result, relation)
    _displays[shown] = display
    return shown


def result(
    store: Store,
    rows: pa.Table | Sql | DuckDBPyRelation,
    summary: str = "",
    *,
    hidden: Iterable[str] = (),
    limit: int | None = None,
    page: Callable[[Result], str] | None = None,
) -> Result:
    """Rows for the user. A query stays lazy unless it reads Arrow data, and a relation is reused.

    A table leaves out the `hidden` columns, which the other formats keep. `limit` is the user's
    own, as it was given. `page` makes the HTML that an export to `.html` writes.
    """
    if isinstance(rows, Sql):
        rows = store.arrow(rows) if rows.tables else store.relation(rows)
    relation = rows if isinstance(rows, DuckDBPyRelation) else detached(store, rows)
    whole = _displayed(relation, _Display(summary, frozenset(hidden), page))
    return whole if limit is None else whole.limit(whole_number(limit, "--limit", 0))


def detached(store: Store, rows: pa.Table, columns: str = "*") -> DuckDBPyRelation:
    """A relation that owns its rows: later changes leave them as they are, and they go with it."""
    batches = pa.Table.from_batches(rows.to_batches(ROW_GROUP), rows.schema)
    with translated():
        return store.duckdb.from_arrow(batches).select(columns)
