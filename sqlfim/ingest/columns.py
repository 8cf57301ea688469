"""What the first rows of a source show about each of its columns."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any

from sqlfim.ingest import names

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
        return 1 < runs == len(self.counts) < len(self.values)

    @cached_property
    def share_with_digits(self) -> float:
        coded = sum(count for value, count in self.counts.items() if names.has_digit(value))
        return coded / max(len(self.values), 1)

    @property
    def is_coded(self) -> bool:
        """Whether it holds ids, amounts or dates, and not words."""
        return self.share_with_digits >= NEARLY_ALL

    @cached_property
    def holds_numbers(self) -> bool:
        stated = [value for value in self.counts if not names.is_missing(value)]
        return bool(stated) and all(map(names.is_number, stated))

    @cached_property
    def holds_measures(self) -> bool:
        """Whether it holds numbers with fractions, which are no ids."""
        return self.holds_numbers and any(map(_FRACTION.search, self.counts))

    @cached_property
    def holds_times(self) -> bool:
        if names.is_time(self.name):
            return self.is_coded
        return bool(self.values) and all(map(_DATE.match, self.counts))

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
        least = 0 if names.is_items(self.name) else _MARKED_AMONG_LISTS * len(self.values)
        return marked > least

    def is_apart_from(self, others: "Sequence[Column]") -> bool:
        return all(self.counts.keys().isdisjoint(other.counts) for other in others)


def count_up(cells: Sequence[str]) -> bool:
    """Whether there are several cells, and each is the number after the one before."""
    if len(cells) <= 2 or not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    return all(later == earlier + 1 for earlier, later in pairwise(map(int, cells)))


def ascend(cells: Sequence[str]) -> bool:
    """Whether each cell comes after the one before: as text, or as numbers do, the longer last."""
    by_length = [(len(cell), cell) for cell in cells]
    return all(a < b for a, b in pairwise(cells)) or all(a < b for a, b in pairwise(by_length))
