"""What the first rows of a source show about each of its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

from sqlfim.ingest import names
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.tables import Source

#: A share of rows means little in fewer rows than this.
ENOUGH_ROWS = 10
NEARLY_ALL = 0.9
#: A column with more values than this is not taken for a category without asking.
MOST_CATEGORIES = 32
#: A column of amounts says which items are absent too, so at least this share of it is zero.
_ZEROS_AMONG_AMOUNTS = 1 / 20
#: Product names hold a comma now and then, and lists hold one in at least this share of cells.
_MARKED_AMONG_LISTS = 1 / 3
_LIST_MARK = re.compile(r"[,;|]|^\d+( \d+)+$")
#: No more digits than fit 64 bits.
_ROW_NUMBER = re.compile(r"\d{1,18}")
_FRACTION = re.compile(r"[.,]\d*[1-9]")
_DATE = re.compile(r"\d{4}([-/.]\d\d?){2}\b|(\d\d?[-/.]){2}\d{4}\b")
#: A list as JSON or PostgreSQL writes it. Braces around `"name":` are a record, and no list.
_BRACKETED = re.compile(r"""(?s)\[.*\]|\{(?!\s*["'][^"']*["']\s*:).*\}""")


class Column:
    """`cells` are its first values, with None for a blank, and `values` those that are not."""

    def __init__(self, name: str, cells: list[Any]) -> None:
        self.name, self.cells = name, cells
        self.values = [
            cell if type(cell) is str else str(cell) for cell in cells if cell is not None
        ]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(self.values)

    @property
    def is_full(self) -> bool:
        return len(self.values) >= NEARLY_ALL * len(self.cells)

    @property
    def is_unique(self) -> bool:
        """Whether it could identify each row. One blank may be a row of units or of totals."""
        return len(self.cells) - 1 <= len(self.values) == len(self.counts)

    @property
    def comes_once(self) -> bool:
        """Whether hardly a value comes twice, as with row ids, timestamps and free text."""
        return len(self.values) >= ENOUGH_ROWS and len(self.counts) >= NEARLY_ALL * len(self.values)

    @property
    def has_few_values(self) -> bool:
        return len(self.counts) <= min(MOST_CATEGORIES, len(self.cells) / 2)

    @property
    def counts_rows(self) -> bool:
        return count_up(self.values)

    @cached_property
    def is_serial(self) -> bool:
        """Whether it rises with every row, as row numbers and the ids of an export do."""
        return self.is_full and self.comes_once and self.is_coded and ascend(self.values)

    @cached_property
    def groups_rows(self) -> bool:
        """Whether equal values stand together, as the rows of an order do."""
        runs = sum(1 for _ in groupby(self.values))
        return 1 < runs == len(self.counts) <= NEARLY_ALL * len(self.values)

    @cached_property
    def share_with_digits(self) -> float:
        coded = sum(count for value, count in self.counts.items() if names.has_digit(value))
        return coded / max(len(self.values), 1)

    @property
    def is_coded(self) -> bool:
        """Whether it holds ids, amounts or dates, and not words."""
        return self.share_with_digits >= NEARLY_ALL

    @property
    def is_worded(self) -> bool:
        """Whether most of its values have no digit."""
        return bool(self.values) and self.share_with_digits < 1 / 2

    @cached_property
    def holds_numbers(self) -> bool:
        stated = [value for value in self.counts if not names.is_missing(value)]
        return bool(stated) and all(map(names.is_number, stated))

    @cached_property
    def holds_measures(self) -> bool:
        """Whether it holds numbers with fractions, which are no ids."""
        return self.holds_numbers and any(map(_FRACTION.search, self.counts))

    @cached_property
    def holds_dates(self) -> bool:
        return bool(self.values) and all(map(_DATE.match, self.counts))

    @property
    def holds_times(self) -> bool:
        return self.holds_dates or (names.is_time(self.name) and self.is_coded)

    @cached_property
    def holds_flags(self) -> bool:
        return names.are_flags(self.counts)

    @cached_property
    def zeros(self) -> int:
        """How many cells say that an item is absent."""
        said = sum(count for value, count in self.counts.items() if names.quantity(value) == 0)
        return said + len(self.cells) - len(self.values)

    @cached_property
    def holds_quantities(self) -> bool:
        """Whether it could be one item's column in a one-hot table."""
        if self.holds_flags:
            return not names.is_id(self.name)
        if names.is_total(self.name) or names.is_id(self.name):
            return False
        are_amounts = all(names.quantity(value) is not None for value in self.counts)
        return are_amounts and self.zeros >= _ZEROS_AMONG_AMOUNTS * len(self.cells)

    @cached_property
    def holds_lists(self) -> bool:
        """Whether its cells are lists: typed as such, or written in brackets."""
        return bool(self.values) and all(map(_BRACKETED.fullmatch, self.counts))

    @cached_property
    def holds_separators(self) -> bool:
        """Whether its cells seem to be lists without brackets, such as `milk,tea`."""
        marked = sum(
            count
            for value, count in self.counts.items()
            if _LIST_MARK.search(value) and not names.is_number(value)
        )
        return marked > _MARKED_AMONG_LISTS * len(self.values)

    @property
    def may_hold_lists(self) -> bool:
        """Whether its name is plural, and a few cells have a separator or many have spaces."""
        return names.is_items(self.name) and (self.has_a_separator or self.has_spaces)

    @property
    def has_a_separator(self) -> bool:
        return any(map(_LIST_MARK.search, self.counts))

    @property
    def has_spaces(self) -> bool:
        return sum(" " in value for value in self.values) > _MARKED_AMONG_LISTS * len(self.values)

    @cached_property
    def is_detail(self) -> bool:
        """Whether it tells of the sale itself, as a row number, date, shop or total does."""
        if self.holds_flags:  # so `date` may be the fruit
            return False
        if self.is_serial or (names.is_amount(self.name) and self.is_coded):
            return True
        is_named = self.holds_times or names.is_place(self.name) or names.is_id(self.name)
        return is_named and not self.holds_quantities

    @property
    def may_be_order_id(self) -> bool:
        """A table that is sorted by a class groups its rows too, but in only a few long runs."""
        has_short_runs = self.groups_rows and len(self.counts) ** 2 >= len(self.cells)
        return names.hints_at_id(self.name) or (has_short_runs and self.is_coded and self.is_full)

    def is_apart_from(self, others: "Sequence[Column]") -> bool:
        return all(self.counts.keys().isdisjoint(other.counts) for other in others)


class FirstRows:
    """A source's columns, by what the `given` options leave open."""

    def __init__(self, source: Source, given: ReadOptions) -> None:
        self.source, self.given = source, given
        columns = {name: Column(name, cells) for name, cells in source.sample.items()}
        self.rows = len(source.sample[source.names[0]])
        left = [columns[name] for name in given.item_columns(source.names)]
        #: Those left for items. One with no name and no values is a separator at each line's end.
        self.left = [column for column in left if column.values or not column.name.isdecimal()]
        self.left = self.left or left
        taken = {*given.basket, *given.item, *given.ignore}
        #: Those that could identify a basket, which a kept column may do as well.
        self.spare = [c for c in columns.values() if c.values and c.name not in taken]
        self.is_unnamed = not source.headed or names.are_numbered([c.name for c in self.left])
        #: What identifies the basket if each row is one, and the rest of `left`.
        self.row_id = [columns[name] for name in given.basket] or self._row_id()
        self.body = without(self.left, self.row_id)

    def _row_id(self) -> list[Column]:
        """A column without repeats that is named like an id, or else stands first as ids do."""
        if self.given.item or len(self.left) < 2:
            return []
        named = [column for column in self.left if names.is_id(column.name) and column.is_unique]
        if named:
            return [max(named, key=lambda column: names.is_basket(column.name))]
        first, *others = self.left
        if first.name != self.source.names[0] or not first.is_unique or first.holds_lists:
            return []
        if self.is_unnamed:
            is_id = first.is_apart_from(others)
        else:
            is_other = first.holds_numbers or first.holds_separators or names.is_item(first.name)
            is_label = self.rows >= ENOUGH_ROWS / 2 and not is_other
            is_id = is_label or (
                first.name == "1" and others[0].name != "2"
            )  # it alone has no name
        return [first] if is_id or first.counts_rows else []


def without(columns: Sequence[Column], others: Sequence[Column]) -> list[Column]:
    unwanted = set(others)
    return [column for column in columns if column not in unwanted]


def count_up(cells: Sequence[str]) -> bool:
    """Whether there are several cells, and each is the number after the one before."""
    if len(cells) <= 2 or not all(map(_ROW_NUMBER.fullmatch, cells)):
        return False
    return all(later == earlier + 1 for earlier, later in pairwise(map(int, cells)))


def ascend(cells: Sequence[str]) -> bool:
    """Whether each cell comes after the one before: as text, or as numbers do, the longer last."""
    by_length = [(len(cell), cell) for cell in cells]
    return all(a < b for a, b in pairwise(cells)) or all(a < b for a, b in pairwise(by_length))
