"""Cuts the numeric columns of a categorical table into ranges, such as `[25, 40)`."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import count, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError, ParameterError
from sqlfim.ingest.cells import are_numbers, as_numbers, distinct_text, have_leading_zeros
from sqlfim.ingest.labels import label
from sqlfim.ingest.names import resolve
from sqlfim.packing import Array

RANGES = 5
#: A numeric column with more values than this is cut by default.
MOST_UNCUT_VALUES = 32
#: A value that more than this share of the rows have gets a range of its own.
DOMINANT_SHARE = 1 / 3
#: To be rounder, an edge may move by this share of the rows of a range.
SLACK = 0.2

#: What files put where a number is missing, or came of a division by zero. Each stays an item of
#: its own, such as `age=?`.
_MISSING = pa.array(
    ["?", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "inf", "-inf", "#div/0!"]
)
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CODE_WORD = re.compile(r"id|no|nr|number|key|ref|sku|zip|phone|ean|upc|isbn|fips|.*code")
_COUNTING_WORDS = ("no", "nr", "number")


def is_named_like_a_code(column: str) -> bool:
    """`Zip Code`, `storeId` and `route_no` are, but `number_of_rooms` is not."""
    words = [word.casefold() for word in _WORDS.findall(column)] or [""]
    is_id_first = words[0] not in _COUNTING_WORDS and bool(_CODE_WORD.fullmatch(words[0]))
    return is_id_first or bool(_CODE_WORD.fullmatch(words[-1]))


def asked_for(entries: Iterable[str], names: Sequence[str]) -> dict[str, list[float] | None]:
    """The column of each `--bin`, with its edges if they are given."""
    asked: dict[str, list[float] | None] = {}
    for entry in entries:
        column, equals, listed = entry.rpartition("=")
        if not equals or entry in names:
            asked[resolve(entry, names)] = None
            continue
        try:
            edges = sorted({float(edge) for edge in listed.split(",")})
        except ValueError:
            edges = [math.nan]
        if not all(map(math.isfinite, edges)):
            raise ParameterError(f"--bin takes numbers as edges, as in age=25,40, not {entry!r}.")
        asked[resolve(column, names)] = edges
    return asked


class Census:
    """How many rows have each number in one column. `is_numeric` until other text is met."""

    def __init__(self) -> None:
        self.values: Array = np.empty(0)
        self.counts: Array = np.empty(0)
        self.is_numeric, self.has_codes = True, False

    def add(self, cells: pa.Array) -> None:
        text, places = distinct_text(cells)
        numbers = _numbers(text)
        if numbers is None:
            self.is_numeric = False
            return
        self.has_codes |= have_leading_zeros(text)
        counts = np.bincount(places.drop_null().to_numpy(), minlength=len(text))
        real = ~np.isnan(numbers)
        self.values, merged = np.unique(np.append(self.values, numbers[real]), return_inverse=True)
        self.counts = np.bincount(merged, np.append(self.counts, counts[real]))

    @property
    def is_a_measure(self) -> bool:
        """Whether it is cut by default."""
        return self.is_numeric and not self.has_codes and len(self.values) > MOST_UNCUT_VALUES

    def edges(self) -> list[float]:
        """Round edges between ranges of about equal counts."""
        values, counts = self.values, self.counts
        if len(values) <= RANGES:
            return [float(value) for value in values[1:]]
        dominant = np.flatnonzero(counts > DOMINANT_SHARE * counts.sum()).tolist()
        edges = [edge for at in dominant for edge in self._around(at)]
        rows_a_range = np.delete(counts, dominant).sum() / (RANGES - len(dominant))
        for before, after in pairwise([-1, *dominant, len(values)]):
            between = slice(before + 1, after)
            ranges = round(counts[between].sum() / rows_a_range)
            edges += _even_edges(values[between], counts[between], ranges)
        return sorted(set(edges))

    def filled_ranges(self, edges: Sequence[float]) -> list[str]:
        """The names of the ranges that hold any of the values."""
        names = range_names(edges)
        return [names[at] for at in np.unique(np.searchsorted(edges, self.values, "right"))]

    def _around(self, at: int) -> list[float]:
        """The edges that set one value apart: itself, and a round number just above it."""
        value = float(self.values[at])
        if at + 1 == len(self.values):
            return [value]
        limit = min(float(self.values[at + 1]), value + 1)
        return [value, _roundest(value, limit, limit)]


def cut(cells: pa.Array, edges: Sequence[float], column: str) -> pa.Array:
    """The range of each cell, as text."""
    text, places = distinct_text(cells)
    numbers = _numbers(text)
    if numbers is None:
        odd = text.filter(pc.invert(pc.or_(are_numbers(text), _are_missing(text))))[0].as_py()
        raise InputError(
            f"The column {column!r} is cut into ranges, but has {odd!r:.60}, which is no number. "
            "Mend it, or leave such rows out with --where."
        )
    ranges = pa.array(range_names(edges)).take(np.searchsorted(edges, numbers, "right"))
    return pc.if_else(np.isnan(numbers), text, ranges).take(places)


def range_names(edges: Sequence[float]) -> list[str]:
    """The outer ranges are open, so that any later value has one."""
    ends = [label(Decimal(repr(edge))) for edge in edges]
    lows = ["(-inf", *(f"[{end}" for end in ends)]
    return [f"{low}, {high})" for low, high in zip(lows, [*ends, "inf"], strict=True)]


def _are_missing(text: pa.Array) -> pa.Array:
    return pc.is_in(pc.utf8_lower(text), _MISSING)


def _numbers(text: pa.Array) -> Array | None:
    """With NaN for what is blank or missing, or None if there is any other text."""
    numbers = as_numbers(pc.if_else(_are_missing(text), None, text))
    return None if numbers is None else numbers.cast(pa.float64(), safe=False).to_numpy(False)


def _even_edges(values: Array, counts: Array, ranges: int) -> list[float]:
    """The edges that cut some rising values into `ranges` of about equal counts."""
    if ranges < 2 or len(values) < 2:
        return []
    # An edge in gap g is above values[g] and at most values[g + 1], and has below[g] rows under it.
    below = np.cumsum(counts)[:-1]
    rows_a_range = counts.sum() / ranges
    edges = []
    for wanted in rows_a_range * np.arange(1, ranges):
        misses = np.abs(below - wanted)
        gaps = np.flatnonzero(misses <= max(SLACK * rows_a_range, misses.min()))
        edges.append(_roundest(values[gaps[0]], values[gaps[-1] + 1], values[misses.argmin() + 1]))
    return edges


def _roundest(above: float, most: float, ideal: float) -> float:
    """The roundest number in (above, most], and among equally round ones the nearest to `ideal`."""
    low, high, aim = (Decimal(repr(float(number))) for number in (above, most, ideal))
    powers = count(max(abs(low), abs(high)).adjusted() + 1, -1)
    steps = (Decimal(digit).scaleb(power) for power in powers for digit in (5, 1))
    step = next(step for step in steps if math.floor(high / step) > math.floor(low / step))
    first, last = math.floor(low / step) + 1, math.floor(high / step)
    return float(min(max(round(aim / step), first), last) * step)
