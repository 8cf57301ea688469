"""Reads a column of times, however they are spelled, and never guesses between day and month."""

import re
from contextlib import suppress

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError, ParameterError
from sqlfim.ingest.labels import all_are, as_text, one_array
from sqlfim.ingest.options import DoubtError
from sqlfim.store.steps import step

TIMESTAMP = pa.timestamp("us")

_CLOCKS = ["", *(
    f"{gap}{clock}"
    for gap in (" ", "T", ", ")
    for clock in ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p", "%H:%M:%S%z",
                  "%H:%M:%S.%f%z", "%H:%M:%S %z", "%H:%M:%SZ", "%H:%M:%S UTC")
)]  # fmt: skip
_DATES = {
    "day-first": [f"%d{mark}%m{mark}{year}" for year in ("%y", "%Y") for mark in "/-."],
    "month-first": [f"%m{mark}%d{mark}{year}" for year in ("%y", "%Y") for mark in "/-."],
    "plain": [
        *("%d-%b-%y", "%d %b %y", "%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"),
        *("%b %d %Y", "%B %d %Y", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d"),
    ],
}
_MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*"
_LOCAL_DATE = (
    r"\d\d?[/.-]\d\d?[/.-]\d{4}|\d{4}/\d\d/\d\d|"
    rf"\d\d?[ -]{_MONTH}[ -]\d{{4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_COMPACT = r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d([0-5]\d){0,2}"
#: Counts of time: the microseconds in a unit, the count at 1970, and the range that implies it.
_COUNTS = {
    "epoch": (10**6, 0, 1e8, 1e10),
    "epoch-ms": (10**3, 0, 1e11, 1e13),
    "excel": (86_400 * 10**6, 25_569, 0, 0),
}


class Times:
    """One column's times. The first values that need a format choose it for all the rest."""

    def __init__(self, column: str, spelling: str | None) -> None:
        if spelling and spelling not in (*_DATES, *_COUNTS) and "%" not in spelling:
            raise ParameterError(
                "--time-format is day-first, month-first, epoch, epoch-ms, excel, "
                "or a pattern such as %d/%m/%Y."
            )
        self.column, self.spelling = column, spelling
        self._engine: duckdb.DuckDBPyConnection | None = None

    def read(self, column: pa.Array | pa.ChunkedArray) -> pa.Array:
        """As TIMESTAMP. A time with a zone becomes UTC."""
        values = one_array(column)
        if pa.types.is_dictionary(values.type):
            values = values.dictionary_decode()
        if pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
            return values.cast(TIMESTAMP, safe=False)
        text = as_text(values)
        if self.spelling is None or "%" not in self.spelling:
            for kind in (TIMESTAMP, pa.timestamp("us", "UTC")):
                with suppress(pa.ArrowInvalid):
                    text[:16].cast(kind)  # a cast is slow to fail, so a few values go first
                    return text.cast(kind).cast(TIMESTAMP)
        coded = text.dictionary_encode()
        self.spelling = self.spelling or self._choose(coded.dictionary)
        times = self._parse(coded.dictionary, self.spelling)
        if times.null_count:
            odd = coded.dictionary.filter(times.is_null())[0].as_py()
            raise InputError(
                f"Cannot read {odd!r:.60} in column {self.column!r} as a time. Mend it, or give a "
                "--time-format: day-first, month-first, epoch, epoch-ms, excel, or as %d/%m/%Y."
            )
        return times.take(coded.indices)

    def _choose(self, text: pa.Array) -> str:
        if (numbers := _numbers(text)) is not None:
            low, high = pc.min_max(numbers).as_py().values()
            fitting = (
                name for name, (*_, least, most) in _COUNTS.items() if least < low <= high < most
            )
            name = next(fitting, None)
            if all_are(text, _COMPACT):
                pattern = "%Y%m%d%H%M%S"[: len(text[0].as_py()) - 2]
                return self._only(text, pattern, name)
            if name:
                return name
            if not 1e7 < low <= high < 1e8:
                raise DoubtError(
                    f"Column {self.column!r} holds numbers such as {text[0]}, and no dates.",
                    *({"time_format": name} for name in _COUNTS),
                )
        read = {name: self._parse(text, name) for name in _DATES}
        day, month, _ = read.values()
        if not day.null_count and not month.null_count and not day.equals(month):
            raise DoubtError(
                f"Dates such as {text[0]} in column {self.column!r} may be day or month first.",
                {"time_format": "day-first"},
                {"time_format": "month-first"},
            )
        if not day.null_count and day.equals(month):  # 1/1 settles nothing for later values
            return "either"
        best = min(read, key=lambda name: read[name].null_count)
        year_first = all_are(text, r"\d\d-.*") and not self._parse(text, "%y-%m-%d").null_count
        if not year_first:
            return best
        return self._only(text, "%y-%m-%d", None if read[best].null_count else best)

    def _only(self, text: pa.Array, spelling: str, rival: str | None) -> str:
        if rival is None:
            return spelling
        raise DoubtError(
            f"Times such as {text[0]} in column {self.column!r} can be read in two ways.",
            {"time_format": spelling},
            {"time_format": rival},
        )

    def _parse(self, text: pa.Array, spelling: str) -> pa.Array:
        if spelling == "either":
            self.spelling = None
            spelling = "day-first"
        if spelling in _COUNTS:
            unit, epoch, *_ = _COUNTS[spelling]
            if (numbers := _numbers(text)) is None:
                return pa.nulls(len(text), TIMESTAMP)
            milliseconds = pc.round(pc.multiply(pc.subtract(numbers, epoch), unit / 1000))
            return pc.multiply(milliseconds.cast(pa.int64()), 1000).cast(TIMESTAMP)
        formats = _formats(spelling, text)
        # A connection of its own: the store's is busy inserting what this reads.
        if (engine := self._engine) is None:
            engine = self._engine = duckdb.connect()
            engine.execute("SET TimeZone = 'UTC'").fetchall()
        sql = step("ingest/parse_times", texts=pa.table({"text": text}), formats=formats)
        try:
            for name, table in sql.tables.items():
                engine.register(name, table)
            return one_array(engine.sql(sql.text, params=dict(sql.values)).to_arrow_table()["time"])
        except duckdb.InvalidInputException as error:
            raise ParameterError(f"--time-format {spelling!r} is no strptime pattern.") from error
        finally:
            for name in sql.tables:
                engine.unregister(name)


def local_dates(column: pa.Array) -> pa.DataType | None:
    """The type of a column of dates such as 31/01/2024, which would not compare as text."""
    first = as_text(column[:1000]).drop_null()
    if all_are(first, _LOCAL_DATE):
        return pa.date32()
    return TIMESTAMP if all_are(first, rf"({_LOCAL_DATE})(,? \d\d?:\d\d.*)?") else None


def _formats(spelling: str, text: pa.Array) -> list[str]:
    """Each one that fails costs as much as the one that fits, so only those whose marks occur."""
    formats = [date + clock for date in _DATES.get(spelling, [spelling]) for clock in _CLOCKS]
    absent = {mark for mark in "/-.,:T" if not pc.any(pc.match_substring(text, mark)).as_py()}
    return [f for f in formats if absent.isdisjoint(re.sub("%-?.", "", f))] or formats[:1]


def _numbers(text: pa.Array) -> pa.Array | None:
    return text.cast(pa.float64()) if all_are(text, r"-?\d{1,14}(\.\d+)?") else None
