"""A user's SQL on a source's rows: the condition of `--where`, and the amount of `--value`.

A text file's columns have no types. So each is taken for what its values look like, such as numbers
or dates, unless the expression works only on its text, as `invoice LIKE 'C%'` does.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, combinations, islice

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError, ParameterError, QueryError
from sqlfim.ingest.cells import (
    are_numbers,
    as_flags,
    as_iso_times,
    as_numbers,
    distinct_text,
    have_leading_zeros,
)
from sqlfim.ingest.labels import as_text, decoded, is_text, one_array, value_type, widened
from sqlfim.ingest.tables import Source
from sqlfim.ingest.times import TimeColumns
from sqlfim.store.expressions import (
    column_meant,
    columns_used,
    heeds_zones,
    missing_column,
    normal_form,
    parsed,
)
from sqlfim.store.faults import translated
from sqlfim.store.settings import pin
from sqlfim.store.steps import step

#: Two names on either side of `<` or `>`, in an expression's normal form.
_ORDERED = re.compile(r'\(("[^"]+"|\w+) [<>]=? ("[^"]+"|\w+)\)')
#: A message shows this many of a faulty row's cells, and this many of the columns' names.
_SHOWN_CELLS, _SHOWN_NAMES = 6, 30
#: This many ways to type the columns cover every way for eight of them.
_MOST_TRIES = 256

_Columns = dict[str, pa.Array]


class Formulas:
    """Makes the formulas of one reading, which share a connection and the formats of dates."""

    def __init__(self, times: TimeColumns) -> None:
        self._times = times

    def on(self, source: Source, text: str | None, flag: str) -> "Formula | None":
        return Formula(text, flag, source, self._times, self._engine) if text else None

    @cached_property
    def _engine(self) -> duckdb.DuckDBPyConnection:
        """A connection of their own, since the store's is busy inserting what they read."""
        engine = duckdb.connect(config={"threads": 1})
        pin(engine)
        return engine


class Formula:
    """One expression on the rows of one source."""

    def __init__(
        self,
        text: str,
        flag: str,
        source: Source,
        times: TimeColumns,
        engine: duckdb.DuckDBPyConnection,
    ) -> None:
        self._flag, self._source, self._times, self._engine = flag, source, times, engine
        self._text = text
        self._expression = parsed(text, source.names, flag)
        self._ordered = _ORDERED.findall(normal_form(self._expression))
        self._used = columns_used([self._expression], source.names)

    def holds(self, rows: pa.Table, row_numbers: pa.Array) -> pa.Array:
        """Whether each row passes. `row_numbers` say where the rows stand in the source."""
        outcome = self._outcome(rows, row_numbers)
        if outcome.type != pa.bool_() and outcome.null_count < len(outcome):
            raise ParameterError(f"{self._flag} is a condition, such as `quantity > 0`.")
        return outcome.cast(pa.bool_()).fill_null(False)

    def amounts(self, rows: pa.Table, row_numbers: pa.Array) -> pa.Array:
        """Each row's number, or NULL where it is blank."""
        outcome = self._outcome(rows, row_numbers)
        if pa.types.is_temporal(outcome.type) or pa.types.is_nested(outcome.type):
            raise ParameterError(f"{self._flag} must give a number, not a {outcome.type}.")
        numbers = outcome if outcome.type != pa.string() else as_numbers(as_text(outcome))
        if numbers is None:
            raise self._no_number(self._flag, outcome, rows, row_numbers)
        amounts = widened(numbers).cast(pa.float64(), safe=False)
        if pc.is_inf(amounts).true_count:
            raise self._no_number(self._flag, amounts, rows, row_numbers)
        return pc.if_else(pc.is_nan(amounts), None, amounts)

    def _outcome(self, rows: pa.Table, row_numbers: pa.Array) -> pa.Array:
        """The expression on each row, under the likeliest types with which it works."""
        present = {key: name for key, name in self._used.items() if name in rows.column_names}
        types = {key: self._typings(name, one_array(rows[name])) for key, name in present.items()}
        likeliest = {key: typings[0] for key, typings in types.items()}
        spoiled = self._ordered_as_text(likeliest)
        if spoiled is None:
            try:
                return self._first_that_works(types, len(rows))[1]
            except QueryError as refusal:
                spoiled = self._needed_as_numbers(types, len(rows))
                if spoiled is None:
                    raise self._failure(refusal) from refusal
        subject = f"The column {present[spoiled]!r}"
        raise self._no_number(subject, likeliest[spoiled], rows, row_numbers)

    def _first_that_works(
        self, choices: dict[str, list[pa.Array]], size: int
    ) -> tuple[_Columns, pa.Array]:
        """Those columns and their outcome, or else DuckDB's refusal of the first choices."""
        refusals = []
        for columns in _combinations(choices):
            try:
                return columns, self._evaluated(columns, size)
            except QueryError as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _failure(self, refusal: QueryError) -> ParameterError:
        reason = str(refusal).partition(" Candidate ")[0].rstrip(".!")
        if missing := missing_column(refusal):
            reason = (
                f"there is no column {missing!r} for {self._text}. A text goes in single quotes, "
                f"and an append uses the dataset's last {self._flag} unless you give another"
            )
        elif "WHERE clause cannot contain" in reason:  # see sql/ingest/formula.sql
            reason = "it sees one row at a time, so it cannot hold an aggregate or a window"
        names = ", ".join(map(repr, self._source.names[:_SHOWN_NAMES]))
        return ParameterError(
            f"{self._flag} failed: {reason}. The columns of {self._source.title} are: {names}."
        )

    def _typings(self, name: str, cells: pa.Array) -> list[pa.Array]:
        """A column in each type that it may be meant in, the likelier first."""
        kind = value_type(cells)
        if not is_text(kind):
            typed = self._zoned(widened(decoded(cells)))
            return [typed, typed.cast(pa.string())] if pa.types.is_integer(kind) else [typed]
        text, places = distinct_text(cells)
        if text.null_count == len(text):
            return [pa.nulls(len(cells))]
        readings = (read(text) for read in (as_numbers, as_flags, as_iso_times))
        typed = next((each for each in readings if each is not None), None)
        typed = self._times.read({name: text})[name] if typed is None else typed
        typings = [text] if typed.type == pa.string() else [self._zoned(typed), text]
        if have_leading_zeros(text):
            typings.reverse()
        return [values.take(places) for values in typings]

    def _zoned(self, values: pa.Array) -> pa.Array:
        is_bare_time = pa.types.is_timestamp(values.type) and values.type.tz is None
        if is_bare_time and heeds_zones([self._expression]):
            return values.cast(pa.timestamp("us", "UTC"), safe=False)
        return values

    def _evaluated(self, columns: _Columns, size: int) -> pa.Array:
        rows = pa.table({"sqlfim_row": pa.nulls(size, pa.bool_()), **columns})
        sql = step("ingest/formula", rows=rows, expression=self._expression)
        with translated():
            try:
                for name, table in sql.tables.items():
                    self._engine.register(name, table)
                return one_array(self._engine.sql(sql.text).to_arrow_table()["outcome"])
            finally:
                for name in sql.tables:
                    self._engine.unregister(name)

    def _needed_as_numbers(self, types: dict[str, list[pa.Array]], size: int) -> str | None:
        """A column of text, if the expression would work were that column all numbers."""
        numbers = pa.nulls(size, pa.float64())
        texts = [key for key, typings in types.items() if _is_only_text(typings)]
        try:
            mended, _ = self._first_that_works(
                types | {key: [*types[key], numbers] for key in texts}, size
            )
        except QueryError:
            return None
        return next((key for key in texts if mended[key] is numbers), None)

    def _ordered_as_text(self, columns: _Columns) -> str | None:
        """In `price > cost`, a column of numbers that stray text would have compared as text."""
        for pair in self._ordered:
            keys = [column_meant(name.strip('"'), columns) for name in pair]
            if all(key and columns[key].type == pa.string() for key in keys):
                for key in filter(None, keys):
                    if as_numbers(columns[key]) is None and _are_mostly_numbers(columns[key]):
                        return key
        return None

    def _no_number(
        self, subject: str, cells: pa.Array, rows: pa.Table, row_numbers: pa.Array
    ) -> InputError:
        text = as_text(cells)
        at = max(pc.index(are_numbers(text), False).as_py(), 0)
        row = {name: as_text(rows[name][at : at + 1])[0] for name in rows.column_names}
        shown = ", ".join(
            f"{name} {cell.as_py()!r:.40}" for name, cell in [*row.items()][:_SHOWN_CELLS]
        )
        is_worded = cells.type == pa.string()
        way_out = f"use TRY_CAST(... AS DOUBLE) in {self._flag} to read such text as blank"
        return InputError(
            f"{subject} has {text[at].as_py()!r:.60}, which is no number, in data row "
            f"{row_numbers[at].as_py():,} of {self._source.title} ({shown}). Mend it, or "
            f"{way_out if is_worded else 'leave the row out with --where'}."
        )


def _combinations(choices: dict[str, list[pa.Array]]) -> Iterator[_Columns]:
    """Each way to take one choice a column, with the fewest second choices first."""
    first = {key: each[0] for key, each in choices.items()}
    second = [(key, each[1]) for key, each in choices.items() if len(each) > 1]
    changes = chain.from_iterable(combinations(second, size) for size in range(len(second) + 1))
    return (first | dict(changed) for changed in islice(changes, _MOST_TRIES))


def _is_only_text(typings: list[pa.Array]) -> bool:
    return [values.type for values in typings] == [pa.string()]


def _are_mostly_numbers(text: pa.Array) -> bool:
    numbers = are_numbers(text)
    return bool(numbers.true_count >= numbers.false_count)
