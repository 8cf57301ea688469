"""Reads columns of times, however they are spelled, and never guesses between day and month."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError, ParameterError
from sqlfim.ingest import names
from sqlfim.ingest.labels import all_are, as_text, one_array
from sqlfim.ingest.options import DoubtError
from sqlfim.store.steps import step

TIMESTAMP = pa.timestamp("us")
#: A kept column is taken for dates if this many values at its top are dates.
_FIRST_VALUES = 1000

_CLOCKS = ["", *(
    f"{gap}{clock}"
    for gap in (" ", "T", ", ")
    for clock in ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%H:%M:%S%z",
                  "%H:%M:%S.%f%z", "%H:%M:%S %z", "%H:%M:%SZ", "%H:%M:%S UTC")
)]  # fmt: skip
_ORDERS = {
    "day-first": [f"%d{mark}%m{mark}{year}" for year in ("%y", "%Y") for mark in "/-."],
    "month-first": [f"%m{mark}%d{mark}{year}" for year in ("%y", "%Y") for mark in "/-."],
}
#: The spellings that have only one meaning, and so need no format.
_PLAIN = "plain"
_PLAIN_DATES = [
    *("%d-%b-%y", "%d %b %y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
    *("%b %d %Y", "%B %d %Y", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"),
]
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
#: Dates that would not compare rightly as text.
_LOCAL_DATE = (
    r"\d\d?[/.-]\d\d?[/.-]\d{4}|\d{4}/\d\d/\d\d|"
    rf"\d\d?[ -]{_MONTH}[ -]\d{{4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_DATE_ALONE = rf"{_LOCAL_DATE}|\d+[/.-]\d+[/.-]\d+"
_DIGITS_OF_A_DATE = r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d"
_DIGITS_OF_A_TIME = rf"{_DIGITS_OF_A_DATE}[0-2]\d([0-5]\d){{0,2}}"


class _Count(NamedTuple):
    """A time as a number of units. Numbers between `least` and `most` are taken for it."""

    milliseconds: int
    at_1970: int
    least: float
    most: float


_COUNTS = {
    "epoch": _Count(1000, 0, 1e8, 1e10),  # from 1973 to 2286
    "epoch-ms": _Count(1, 0, 1e11, 1e13),
    "excel": _Count(86_400_000, 25_569, 0, 0),  # too much like any other number to be inferred
}
_CHOICES = "day-first, month-first, epoch, epoch-ms, excel, or a pattern such as %d/%m/%Y"


class TimeColumns:
    """Reads the `time` column, and the `kept` columns that hold dates, each in its own format.

    Each of `formats` is `COLUMN=FORMAT`, or a bare format. That is for the `time` column, and for
    any other column of dates that it fits. The last one that applies to a column wins.
    """

    def __init__(self, time: str | None, kept: Sequence[str], formats: Sequence[str]) -> None:
        self._time, self._given = time, tuple(formats)
        self._formats = [_column_and_format(entry, kept) for entry in formats]
        self._readers: dict[str, tuple[Times, pa.DataType] | None] = {}

    @property
    def formats(self) -> tuple[str, ...]:
        """What each column has needed so far, as `COLUMN=FORMAT`: an append must read it alike."""
        readers = (reader for reader, _ in filter(None, self._readers.values()))
        found = {reader.column: reader.spelling for reader in readers}
        spellings = {name: given for name, given in self._formats if name} | {
            name: spelling for name, spelling in found.items() if spelling not in (None, _PLAIN)
        }
        return tuple(f"{name}={spelling}" for name, spelling in spellings.items())

    def read(self, kept: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
        """The same columns, with those of times as DATE or TIMESTAMP."""
        return {name: self._read(name, values) for name, values in kept.items()}

    def _read(self, name: str, values: pa.Array) -> pa.Array:
        if name not in self._readers:
            first = as_text(values[:_FIRST_VALUES]).drop_null()
            first = first if len(first) else as_text(values).drop_null()[:_FIRST_VALUES]
            if not len(first) and name != self._time:
                return values  # blanks do not tell what the column holds
            self._readers[name] = self._reader_for(name, first)
        if (found := self._readers[name]) is None:
            return values
        reader, kind = found
        try:
            return reader.read(values).cast(kind)
        except DoubtError as doubt:
            if not self._given:
                raise
            # The new format must not take the place of those that the other columns need.
            entries = (f"{name}={reading['time_format']}" for reading in doubt.readings)
            offers = ({"time_format": [*self._given, entry]} for entry in entries)
            raise DoubtError(doubt.cause, *offers) from None

    def _reader_for(self, name: str, first: pa.Array) -> "tuple[Times, pa.DataType] | None":
        is_named = name == self._time or any(column == name for column, _ in self._formats)
        if not (is_named or all_are(first, rf"({_LOCAL_DATE})(,? \d\d?:\d\d.*)?")):
            return None
        is_main = name == self._time or not (self._time or any(self._readers.values()))
        applying = (
            spelling
            for column, spelling in reversed(self._formats)
            if column == name or (column is None and (is_main or _fits(spelling, first)))
        )
        is_date = name != self._time and all_are(first, _DATE_ALONE)
        return Times(name, next(applying, None)), pa.date32() if is_date else TIMESTAMP


class Times:
    """One column's times. The first values that need a format choose it for all the rest."""

    def __init__(self, column: str, spelling: str | None) -> None:
        self.column, self.spelling = column, spelling

    def read(self, column: pa.Array | pa.ChunkedArray) -> pa.Array:
        """As TIMESTAMP. A time with a zone becomes UTC."""
        values = one_array(column)
        if pa.types.is_dictionary(values.type):
            values = values.dictionary_decode()
        if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
            return values.cast(TIMESTAMP, safe=False)
        text = as_text(values)
        if "%" not in (self.spelling or "") and (times := _as_iso(text)) is not None:
            return times
        coded = text.dictionary_encode()
        self.spelling = self.spelling or self._choose(coded.dictionary)
        times = self.parse(coded.dictionary, self.spelling or "day-first")
        if times.null_count and not _has_day_and_month(coded.dictionary):
            times = pc.coalesce(times, self.parse(coded.dictionary, _PLAIN))
        if times.null_count:
            odd = coded.dictionary.filter(times.is_null())[0].as_py()
            how = "" if self.spelling == _PLAIN else f" ({self.spelling})"
            raise InputError(
                f"Cannot read {odd!r:.60} in column {self.column!r} as a time{how}. "
                f"Mend it, or give a --time-format: {_CHOICES}."
            )
        return times.take(coded.indices)

    def parse(self, text: pa.Array, spelling: str) -> pa.Array:
        """Each text as a time, or NULL where it does not fit the spelling."""
        if count := _COUNTS.get(spelling):
            if (numbers := _numbers(text)) is None:
                return pa.nulls(len(text), TIMESTAMP)
            since_1970 = pc.multiply(pc.subtract(numbers, count.at_1970), count.milliseconds)
            return pc.round(since_1970).cast(pa.int64()).cast(pa.timestamp("ms")).cast(TIMESTAMP)
        texts = pa.table({"text": text})
        sql = step("ingest/parse_times", texts=texts, formats=_patterns(spelling, text))
        (name,) = sql.tables
        try:
            parsed = self._engine.register(name, texts).sql(sql.text, params=dict(sql.values))
            return one_array(parsed.to_arrow_table()["time"])
        except duckdb.InvalidInputException as error:
            raise ParameterError(f"--time-format {spelling!r} is no strptime pattern.") from error
        finally:
            self._engine.unregister(name)

    @cached_property
    def _engine(self) -> duckdb.DuckDBPyConnection:
        """A connection of its own, since the store's is busy inserting what this reads."""
        engine = duckdb.connect(config={"preserve_insertion_order": True})
        engine.execute("SET TimeZone = 'UTC'").fetchall()
        return engine

    def _choose(self, text: pa.Array) -> str | None:
        """The one spelling that fits. None if the dates, like 1/1, are the same in either order."""
        if (numbers := _numbers(text)) is not None and not all_are(text, _DIGITS_OF_A_DATE):
            return self._choose_for_numbers(text, numbers)
        if not _has_day_and_month(text):
            return _PLAIN
        read = {order: self.parse(text, order) for order in _ORDERS}
        fitting = [order for order, times in read.items() if not times.null_count]
        if len(fitting) == len(_ORDERS):
            if read["day-first"].equals(read["month-first"]):
                return None
            raise self._doubt(text, "may be day or month first", fitting)
        if all_are(text, r"\d\d-.*") and not self.parse(text, "%y-%m-%d").null_count:
            fitting.insert(0, "%y-%m-%d")
        if len(fitting) > 1:
            raise self._doubt(text, "can be read in two ways", fitting)
        # If nothing fits, the nearest spelling lets the error name a value that is really odd.
        nearest = min(read, key=lambda order: read[order].null_count)
        return fitting[0] if fitting else nearest

    def _choose_for_numbers(self, text: pa.Array, numbers: pa.Array) -> str:
        low, high = pc.min_max(numbers).as_py().values()
        fitting = [name for name, unit in _COUNTS.items() if unit.least < low <= high < unit.most]
        if all_are(text, _DIGITS_OF_A_TIME):
            # Each field has two digits, as its pattern has two characters, but the year has four.
            fitting.insert(0, "%Y%m%d%H%M%S"[: len(text[0].as_py()) - 2])
        if not fitting:
            raise self._doubt(text, "are numbers, and no dates", list(_COUNTS))
        if len(fitting) > 1:
            raise self._doubt(text, "can be read in two ways", fitting)
        return fitting[0]

    def _doubt(self, text: pa.Array, cause: str, spellings: list[str]) -> DoubtError:
        return DoubtError(
            f"Times such as {text[0]} in column {self.column!r} {cause}.",
            *({"time_format": spelling} for spelling in spellings),
        )


def _column_and_format(entry: str, kept: Sequence[str]) -> tuple[str | None, str]:
    column, _, spelling = entry.rpartition("=")
    if spelling not in (*_ORDERS, *_COUNTS) and "%" not in spelling:
        raise ParameterError(f"--time-format is {_CHOICES}, alone or after COLUMN=.")
    return names.resolve(column, kept) if column else None, spelling


def _has_day_and_month(text: pa.Array) -> bool:
    """Whether some date starts with two small numbers, whose order only a format can tell."""
    return bool(pc.any(pc.match_substring_regex(text, r"^\d\d?[/.-]\d\d?[/.-]\d")).as_py())


def _fits(spelling: str, text: pa.Array) -> bool:
    return not Times("", spelling).parse(text, spelling).null_count


def _as_iso(text: pa.Array) -> pa.Array | None:
    for kind in (TIMESTAMP, pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            text[:16].cast(kind)  # a cast is slow to fail, so a few values go first
            return text.cast(kind).cast(TIMESTAMP)
    return None


def _patterns(spelling: str, text: pa.Array) -> list[str]:
    """Each one that fails costs as much as the one that fits, so only those whose marks occur."""
    dates = [spelling] if "%" in spelling else _ORDERS.get(spelling, _PLAIN_DATES)
    patterns = [date + clock for date in dates for clock in _CLOCKS]
    absent = {mark for mark in "/-.,:T" if not pc.any(pc.match_substring(text, mark)).as_py()}
    possible = [each for each in patterns if absent.isdisjoint(re.sub("%-?.", "", each))]
    return possible or patterns[:1]


def _numbers(text: pa.Array) -> pa.Array | None:
    return text.cast(pa.float64()) if all_are(text, r"-?\d{1,14}(\.\d+)?") else None
