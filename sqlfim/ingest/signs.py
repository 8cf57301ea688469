"""Tries a proposed reading on the first rows, and looks for signs that it is the wrong one."""

from collections import Counter
from collections.abc import Callable, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa

from sqlfim.ingest import names
from sqlfim.ingest.columns import (
    ENOUGH_ROWS,
    MOST_CATEGORIES,
    NEARLY_ALL,
    Column,
    FirstRows,
    ascend,
    without,
)
from sqlfim.ingest.layouts import items_of
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.proposals import LIKELY, NAMED, SHAPED, Evidence, Proposal
from sqlfim.ingest.tally import Tally

#: People do buy a thing twice, but not in more than this share of rows, or of a table's items.
_ROWS_WITH_REPEATS, _REPEATED_ITEMS = 0.1, 0.2
#: A basket id has at least this many values, and stands among this many first columns.
_FEWEST_IDS, _LEADING_COLUMNS = 5, 5
#: A column's values are its own if they match each other this many times as often as the others'.
_OWN_VALUES = 4
#: Two rows may show anything by chance, so a pattern takes this many.
_A_PATTERN = 3


@dataclass
class Trial:
    table: FirstRows
    proposal: Proposal

    @cached_property
    def options(self) -> dict[str, Any]:
        """What the given options need besides, to choose this reading."""
        layout, basket = self.proposal.layout, self.proposal.basket
        roles = {"basket": basket, "item": self.items}
        if layout not in ("long", "list"):
            roles = {"basket": basket, "ignore": without(self.table.left, basket + self.items)}
        chosen: dict[str, Any] = {
            role: tuple(c.name for c in columns) for role, columns in roles.items() if columns
        }
        if "ignore" in chosen:
            chosen["ignore"] = (*self.table.given.ignore, *chosen["ignore"])
        if self.proposal.list_separator and not self.table.given.list_separator:
            chosen["list_separator"] = self.proposal.list_separator
        wanted = {"layout": layout, **chosen}.items()
        return {name: value for name, value in wanted if value != getattr(self.table.given, name)}

    @property
    def plan(self) -> ReadOptions:
        return replace(self.table.given, **self.options)

    @cached_property
    def baskets(self) -> list[list[str]]:
        """What the load would make of the first rows, before repeated items are merged."""
        cells = pa.table({column.name: column.cells for column in self.items})
        made = items_of(self.table.source, self.plan, Tally())(cells).to_pylist()
        rows = [row if isinstance(row, list) else [row] for row in made]
        rows = [[str(item).strip() for item in row if item not in (None, "")] for row in rows]
        if self.proposal.layout != "long":
            return rows
        baskets: dict[tuple[str, ...], list[str]] = {}
        for key, row in zip(self.keys, rows, strict=True):
            if None not in key:
                baskets.setdefault(key, []).extend(row)
        return list(baskets.values())

    @cached_property
    def signs(self) -> list[str]:
        """What speaks against the reading, in words."""
        layout, evidence = self.proposal.layout, self.proposal.evidence
        return [
            sign.words
            for sign in _SIGNS
            if layout in sign.layouts and evidence <= sign.outweighs and sign.shows(self)
        ]

    @property
    def items(self) -> list[Column]:
        return self.proposal.items

    @cached_property
    def keys(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.proposal.basket), strict=True))

    @cached_property
    def rows(self) -> list[tuple[str | None, ...]]:
        return list(zip(*(column.cells for column in self.items), strict=True))

    @property
    def has_enough_rows(self) -> bool:
        return self.table.rows >= ENOUGH_ROWS

    @cached_property
    def is_table(self) -> bool:
        """Whether the cells keep to their columns, and do not just end early as baskets do."""
        if len(self.items) > 1 and all(column.is_full for column in self.items):
            return True
        gaps = sum(any(row[row.index(None) :]) for row in self.rows if None in row)
        return _is_most(gaps, self.rows)

    @property
    def rows_with_repeats(self) -> int:
        filled = ([cell for cell in row if cell] for row in self.rows)
        return sum(len(set(row)) < len(row) for row in filled)

    @cached_property
    def is_sorted(self) -> bool:
        """Whether each row lists its items in order, as programs write baskets."""
        return all(ascend([cell for cell in row if cell]) for row in self.rows)

    def has_own_values(self, column: Column) -> bool:
        """Whether its cells match each other far more often than they match other columns'."""
        counts, everywhere = column.counts.items(), self._everywhere
        within = sum(count * (count - 1) for _, count in counts)
        across = sum(count * (everywhere[value] - count) for value, count in counts)
        elsewhere = everywhere.total() - len(column.values)
        return within * elsewhere > _OWN_VALUES * across * len(column.values)

    @cached_property
    def _everywhere(self) -> Counter[str]:
        return Counter(value for column in self.items for value in column.values)


def _is_most(count: int, among: Sized) -> bool:
    return count > len(among) / 2


def _id_is_mostly_blank(trial: Trial) -> bool:
    """A web shop writes some of an order's ids on its first row only."""
    return _is_most(sum(None in key for key in trial.keys), trial.keys)


def _one_item_a_basket(trial: Trial) -> bool:
    """A `Transaction` may number the rows, while a `Customer` beside it gathers them."""
    if trial.proposal.evidence < SHAPED:
        return all(len(set(basket)) <= 1 for basket in trial.baskets)
    # The first rows of a shuffled table show no id twice either, so to doubt a name takes more.
    keys = [key for key in trial.keys if None not in key]
    if not trial.has_enough_rows or len(set(keys)) < len(keys) or trial.table.given.basket:
        return False
    item, key = trial.items[0], trial.proposal.basket[0]
    is_sorted_by_item = item.groups_rows or len(item.counts) == 1
    others = (c for c in without(trial.table.spare, [key, item]) if not c.holds_times)
    has_rival = any(c.groups_rows or (names.is_id(c.name) and not c.is_unique) for c in others)
    return has_rival and (not key.is_full or (ascend(key.values) and not is_sorted_by_item))


def _items_may_be_lists(trial: Trial) -> bool:
    """Under `id,items`, the row `1,milk tea` may have two items or one."""
    return trial.items[0].may_hold_lists and len(set(trial.keys)) == len(trial.keys)


def _id_is_an_item(trial: Trial) -> bool:
    """Numbers may coincide, but `milk` in both columns is a product in both."""
    key = trial.proposal.basket[0]
    return not (key.is_coded or key.is_apart_from(trial.items))


def _rows_repeat_items(trial: Trial) -> bool:
    """A user gives the rating 4 again and again, but sees a film once."""
    repeats = sum(len(basket) - len(set(basket)) for basket in trial.baskets)
    return repeats > _REPEATED_ITEMS * sum(map(len, trial.baskets))


def _item_comes_once(trial: Trial) -> bool:
    """Timestamps make no itemsets."""
    return trial.items[0].comes_once


def _only_flags(trial: Trial) -> bool:
    """`1,0,1` is a one-hot row, and no basket of the items 0 and 1."""
    return trial.is_table and len(trial.rows) > 1 and all(c.holds_flags for c in trial.items)


def _cells_repeat_items(trial: Trial) -> bool:
    """`y,n,y` are answers. Lines of any length, such as clicks, are free to repeat items."""
    if not trial.is_table:
        return False
    repeating = trial.rows_with_repeats
    return repeating >= _A_PATTERN and repeating > _ROWS_WITH_REPEATS * len(trial.rows)


def _a_column_comes_once(trial: Trial) -> bool:
    """In `17,milk,tea` the 17 may number the row. Only a table has such a column further right."""
    first, *others = trial.items
    if not others:
        return False
    if (first.counts_rows or first.is_serial) and first.is_apart_from(others):
        return True
    if first.counts_rows and trial.has_enough_rows:
        return True
    suspects = trial.items if trial.is_table and len(others) > 1 else [first]
    once = [column for column in suspects if column.is_full and column.comes_once]
    rest = [value for column in without(trial.items, once) for value in column.values]
    return bool(once) and _is_most(len(rest) - len(set(rest)), rest)


def _columns_differ_in_kind(trial: Trial) -> bool:
    """`T7,milk,tea`, `Paris,101,102` and `2024-01-31,101,102` start with what is no item."""
    first, *others = trial.items
    worded = [column for column in trial.items if column.is_worded]
    if trial.is_table:
        varied = any(len(column.counts) > 1 or not trial.has_enough_rows for column in worded)
        return varied and any(column.is_coded for column in trial.items)
    if not others or len(trial.rows) < _A_PATTERN or not first.is_apart_from(others):
        return False
    is_among_words = first.is_coded and not _is_most(len(others) - len(worded), others)
    is_among_codes = worded == [first] and len(first.counts) > 1
    return is_among_words or is_among_codes or first.holds_times


def _two_columns(trial: Trial) -> bool:
    """`7 12` or `al,milk` may be a basket's id and an item."""
    columns = [*trial.proposal.basket, *trial.items]
    if len(columns) != 2 or len(trial.rows) == 1 or not all(c.is_full for c in columns):
        return False
    first, second = columns
    if trial.proposal.basket and first.is_unique:
        return False
    is_varied = len(trial.rows) >= _A_PATTERN and len(first.counts) > 1
    is_apart = is_varied and first.is_apart_from([second])
    return is_apart or first.holds_numbers or second.holds_numbers


def _columns_have_own_values(trial: Trial) -> bool:
    """In `196,242,3` each column means something else: a user, a film and a rating.

    With only a few values each, as in FIMI's chess, such columns give the same itemsets as lines.
    """
    if not (trial.is_table and trial.has_enough_rows) or trial.is_sorted:
        return False
    many = any(len(column.counts) > MOST_CATEGORIES for column in trial.items)
    return many and any(map(trial.has_own_values, trial.items))


def _a_column_gathers_baskets(trial: Trial) -> bool:
    """Under `Bon,Ware,Menge`, the first column has codes, and no product repeats under one."""

    def could_be_id(key: Column) -> bool:
        if key.comes_once or key.holds_measures or len(key.counts) < _FEWEST_IDS:
            return False
        is_own = key.groups_rows or (not trial.is_sorted and trial.has_own_values(key))
        return key.is_coded and is_own

    def hardly_repeats(key: Column, item: Column) -> bool:
        pairs = set(zip(key.cells, item.cells, strict=True))
        return not item.holds_measures and len(pairs) >= NEARLY_ALL * len(key.cells)

    if not (trial.is_table and trial.has_enough_rows):
        return False
    keys = filter(could_be_id, [*trial.proposal.basket, *trial.items[:_LEADING_COLUMNS]])
    return any(hardly_repeats(key, item) for key in keys for item in without(trial.items, [key]))


def _columns_share_items(trial: Trial) -> bool:
    """`first,second,third` hold the same products, and no row repeats one as answers would."""
    if not trial.has_enough_rows or trial.rows_with_repeats:
        return False
    return _is_most(sum(not trial.has_own_values(column) for column in trial.items), trial.items)


def _mostly_empty(trial: Trial) -> bool:
    """Columns that are nearly all `no` may be answers, in which a no counts too."""
    empty = sum(not any(map(names.quantity, row)) for row in trial.rows)
    return trial.has_enough_rows and _is_most(empty, trial.rows)


class _Sign(NamedTuple):
    """A sign counts against readings of some layouts, unless their evidence is stronger."""

    shows: Callable[[Trial], bool]
    layouts: tuple[str, ...]
    outweighs: Evidence
    words: str


_SIGNS = (
    _Sign(_id_is_mostly_blank, ("long",), NAMED, "most rows have no basket id"),
    _Sign(_one_item_a_basket, ("long",), NAMED, "each basket has one item"),
    _Sign(_items_may_be_lists, ("long",), NAMED, "each basket has one item, which may be a list"),
    _Sign(_id_is_an_item, ("long",), LIKELY, "the ids are among the items"),
    _Sign(_rows_repeat_items, ("long",), LIKELY, "many items repeat within a basket"),
    _Sign(_item_comes_once, ("long",), LIKELY, "each item comes once"),
    _Sign(_only_flags, ("lines",), SHAPED, "the cells hold only flags"),
    _Sign(_cells_repeat_items, ("lines",), SHAPED, "many items repeat within a basket"),
    _Sign(_a_column_comes_once, ("lines",), SHAPED, "a column's items each come once"),
    _Sign(_columns_differ_in_kind, ("lines",), SHAPED, "codes stand beside words"),
    _Sign(_two_columns, ("lines",), SHAPED, "the two columns look like id and item"),
    _Sign(_columns_have_own_values, ("lines",), SHAPED, "a column has values of its own"),
    _Sign(
        _a_column_gathers_baskets,
        ("lines", "categorical"),
        SHAPED,
        "a column looks like a basket id",
    ),
    _Sign(_columns_share_items, ("categorical",), SHAPED, "the columns share their items"),
    _Sign(_mostly_empty, ("onehot",), SHAPED, "most baskets are empty"),
)
