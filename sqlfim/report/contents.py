"""What a page holds. Its script reads the same names, in `page/script/data.js`."""

import math
from collections import Counter
from dataclasses import dataclass, field, is_dataclass
from typing import Any, Self

import pyarrow as pa

#: The columns that hold lists of labels. On the page they hold places in its one list of items.
ITEM_COLUMNS = ("items", "pair", "antecedent", "consequent")


@dataclass(frozen=True)
class Listing:
    """Rows for the page, and what it must say of those that it lacks."""

    rows: pa.Table
    #: How many rows there are in all, or None if they were not computed.
    total: int | None
    #: What stands in place of the rows if there are none.
    absent: str = ""
    #: What stands under the rows, such as which were left out.
    notes: list[str] = field(default_factory=list)

    @classmethod
    def missing(cls, reason: str) -> Self:
        """Rows that were not computed, which must never look like an empty answer."""
        return cls(pa.table({}), None, reason)

    @classmethod
    def whole(cls, rows: pa.Table, absent: str = "", *notes: str) -> Self:
        return cls(rows, len(rows), absent, list(notes))


@dataclass(frozen=True)
class Part:
    """One segment, or the whole of a result that has no segments."""

    #: None without segments, and empty for the segment of missing values.
    segment: str | None
    baskets: int | None
    items: Listing
    combinations: Listing
    rules: Listing
    #: (items, leading, following): each item's numbers of rules, if the page lacks some of them.
    rule_totals: Listing
    findings: Listing
    substitutes: Listing


@dataclass(frozen=True)
class Cover:
    """The page's header, and what is folded away at its foot."""

    kind: str
    title: str
    #: Sentences on which baskets and which itemsets the page is about.
    scope: list[str]
    #: How far its figures can be trusted.
    trust: str
    method: list[str]
    settings: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Contents:
    """All that the page's script draws."""

    cover: Cover
    #: What people call the items, by label.
    names: dict[str, str]
    parts: list[Part] = field(default_factory=list)
    estimated: bool = False
    #: (items, frequent_in, counts), with a count for each of the parts.
    segment_counts: Listing | None = None
    #: These three are described where they are made: in runs.py, streams.py and comparisons.py.
    sampling: dict[str, Any] | None = None
    stream: dict[str, Any] | None = None
    comparison: dict[str, Any] | None = None

    def as_json(self) -> dict[str, Any]:
        """Plain values, with tables column by column and each item's text written once."""
        places: dict[str, int] = {}
        shown = {
            name: value for name, value in vars(self).items() if name not in ("cover", "names")
        }
        plain: dict[str, Any] = _plain(shown, places)
        titles = titles_of(list(places), self.names)
        return plain | {"title": self.cover.title, "items": [*titles.items()]}


def titles_of(labels: list[str], names: dict[str, str]) -> dict[str, str]:
    """What the reader sees for each label: its name, and its code too if others share the name."""
    titles = {label: names.get(label, label) for label in labels}
    uses = Counter(titles.values())
    return {
        label: f"{title} ({label})" if uses[title] > 1 and title != label else title
        for label, title in titles.items()
    }


def _plain(value: Any, places: dict[str, int]) -> Any:
    """`places` gains each label as it is first met."""
    if isinstance(value, Listing):
        return {"columns": _columns(value.rows, places)} | {
            name: each for name, each in vars(value).items() if name != "rows"
        }
    if is_dataclass(value):
        return _plain(vars(value), places)
    if isinstance(value, dict):
        return {name: _plain(each, places) for name, each in value.items()}
    return [_plain(each, places) for each in value] if isinstance(value, list) else value


def _columns(rows: pa.Table, places: dict[str, int]) -> dict[str, list[Any]]:
    """A column that has no figure at all, such as `value` without values, is left out."""
    columns = {}
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        if column.null_count == len(column):
            continue
        cells = column.to_pylist()
        if name in ITEM_COLUMNS:
            cells = [[places.setdefault(label, len(places)) for label in cell] for cell in cells]
        elif pa.types.is_floating(column.type):
            cells = [_json_number(cell) for cell in cells]
        columns[name] = cells
    return columns


def _json_number(figure: float | None) -> float | str | None:
    """JSON has no infinity, so the script reads it from text."""
    if figure is None or math.isfinite(figure):
        return figure
    return "Infinity" if figure > 0 else "-Infinity" if figure < 0 else None
