"""Proposes the readings that a source's first rows make plausible."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import product
from typing import Any

from sqlfim.ingest import names
from sqlfim.ingest.columns import ENOUGH_ROWS, Column
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.tables import Source

#: How many columns are tried as a long table's id, and as its item, where no name tells.
_MOST_GUESSES = 3
#: Codes such as 0, 1 and 2 look like quantities, but baskets lack at least this share of items.
_ZEROS_IN_ONEHOT = 0.4
#: Items run on past the header in at least this share of rows. Fewer are stray separators.
_RUNNING_ON = 0.2


class Evidence(IntEnum):
    """What speaks for a reading. From `SHAPED` up it may be loaded, and the rest is offered."""

    POSSIBLE = auto()
    LIKELY = auto()
    #: The cells have the shape of this layout.
    SHAPED = auto()
    #: The columns' names or types say so.
    NAMED = auto()
    #: The user's options say so.
    GIVEN = auto()


@dataclass(frozen=True)
class Proposal:
    layout: str
    evidence: Evidence
    basket: list[Column]
    items: list[Column]


class Proposer:
    """`body` is the columns that may hold items, and `row_id` one that identifies each row."""

    def __init__(self, source: Source, given: ReadOptions) -> None:
        self.source, self.given = source, given
        self.columns = {name: Column(name, cells) for name, cells in source.sample.items()}
        self.rows = len(source.sample[source.names[0]])
        left = [self.columns[name] for name in given.item_columns(source.names)]
        # An unnamed, empty column is only what a separator at the end of each line leaves.
        self.left = [c for c in left if c.values or not c.name.isdecimal()] or left
        taken = {*given.basket, *given.item, *given.ignore}
        self.spare = [c for c in self.columns.values() if c.values and c.name not in taken]
        self.is_unnamed = not source.headed or names.are_numbered([c.name for c in self.left])
        self.row_id = [self.columns[name] for name in given.basket] or self._row_id()
        self.body = [column for column in self.left if column not in self.row_id]

    def proposals(self) -> list[Proposal]:
        """Among equals, the earlier is the likelier."""
        layout = self.given.layout
        if layout in ("lines", "onehot", "categorical"):
            is_plain_id = self.given.basket or not (layout == "lines" or self.is_unnamed)
            basket, items = (self.row_id, self.body) if is_plain_id else ([], self.left)
            return [Proposal(layout, Evidence.GIVEN, basket, items)]
        if self.source.is_ragged and layout is None and not self.given.item:
            return list(self._lines())
        by_row = [*self._lists(), *self._categorical(), *self._onehot(), *self._lines()]
        by_row = [proposal for proposal in by_row if layout in (None, proposal.layout)]
        return [*self._long(by_row), *by_row] if layout in (None, "long") else by_row

    def options(self, proposal: Proposal) -> dict[str, Any]:
        """What a user would add to the given options, to choose this reading."""
        basket, items = (tuple(c.name for c in role) for role in (proposal.basket, proposal.items))
        chosen: dict[str, Any] = {"layout": proposal.layout, "basket": basket}
        if proposal.layout in ("long", "list"):
            chosen["item"] = items
        else:
            used = {*basket, *items}
            chosen["ignore"] = tuple(column.name for column in self.left if column.name not in used)
        return {name: value for name, value in chosen.items() if value}

    def _row_id(self) -> list[Column]:
        if self.given.item or len(self.left) < 2:
            return []
        unique = [column for column in self.left if column.is_unique and not column.holds_lists]
        if named := [column for column in unique if names.is_id(column.name)]:
            return sorted(named, key=lambda column: not names.is_basket(column.name))[:1]
        first, *others = self.left
        if first not in unique or first.name != self.source.names[0]:
            return []
        if self.is_unnamed:
            is_id = first.counts_rows or first.is_apart_from(others)
        else:
            has_no_name = first.name == "1" and not any(c.name == "2" for c in others)
            is_label = self.rows > 4 and not (first.holds_numbers or names.is_item(first.name))
            is_id = has_no_name or first.counts_rows or (is_label and not first.holds_separators)
        return [first] if is_id else []

    def _lists(self) -> Iterator[Proposal]:
        typed = [column for column in self.body if column.holds_lists]
        alone = len(self.left if self.is_unnamed else self.body) == 1
        ids = self.row_id or [column for column in self.spare if names.is_id(column.name)]
        ids_repeat = bool(ids) and not any(column.is_unique for column in ids)
        basket = self.row_id or [column for column in ids if column.is_unique][:1]
        for column in self.body:
            is_named = alone or names.is_item(column.name)
            is_asked_for = self.given.layout == "list" and is_named and not typed
            if is_asked_for or (typed == [column] and (is_named or not ids_repeat)):
                evidence = Evidence.NAMED
            elif not (column in typed or column.holds_separators):
                continue
            elif not typed and (names.is_items(column.name) or (alone and not ids_repeat)):
                evidence = Evidence.SHAPED
            else:
                evidence = Evidence.POSSIBLE if ids_repeat else Evidence.LIKELY
            yield Proposal("list", evidence, [c for c in basket if c is not column], [column])

    def _onehot(self) -> Iterator[Proposal]:
        amounts = [column for column in self.body if column.holds_quantities]
        others = [column for column in self.body if column not in amounts]
        details = [column for column in self.body if _is_detail(column)]
        items = [column for column in amounts if column not in details]
        if len(items) < 2 or len(others) > max(len(items), len(details)):
            return
        only_flags = all(column.holds_flags for column in items)
        is_sparse = sum(c.zeros for c in items) >= _ZEROS_IN_ONEHOT * self.rows * len(items)
        # Two columns of numbers may as well be a basket and an item.
        are_amounts = len(self.left) > 2 and not self.is_unnamed
        are_amounts &= is_sparse or self.rows < ENOUGH_ROWS
        evidence = Evidence.LIKELY if only_flags or is_sparse else Evidence.POSSIBLE
        if self.source.headed and set(others) <= set(details) and (only_flags or are_amounts):
            evidence = Evidence.SHAPED
        yield Proposal("onehot", evidence, self.row_id, items)
        if others and all(column.holds_numbers for column in others):
            yield Proposal("onehot", Evidence.POSSIBLE, self.row_id, self.body)

    def _lines(self) -> Iterator[Proposal]:
        if any(column.holds_lists for column in self.body):
            return
        if not self.is_unnamed:
            yield self._lines_under_a_header()
            return
        is_list = len(self.left) == 1 and self.left[0].holds_separators
        is_one_of_several = len(self.given.item) == 1 or is_list
        evidence = Evidence.POSSIBLE if is_one_of_several else Evidence.SHAPED
        yield Proposal("lines", evidence, self.row_id if self.given.basket else [], self.left)
        items = self._after_details(self.left)
        if items != self.left:
            is_likely = len(items) > 1 or bool(self.row_id)
            basket = [column for column in self.row_id if column not in items]
            yield Proposal(
                "lines", Evidence.LIKELY if is_likely else Evidence.POSSIBLE, basket, items
            )

    @staticmethod
    def _after_details(columns: list[Column]) -> list[Column]:
        """Without the ids, dates or shops in front, whose values are never among the items."""
        for at, column in enumerate(columns[:-1]):
            is_apart = column.is_full and column.is_apart_from(columns[at + 1 :])
            if not (is_apart or column.counts_rows):
                return columns[at:]
        return columns[-1:]

    def _lines_under_a_header(self) -> Proposal:
        """The items stand under Item 1, Item 2 and so on, or run on past the last name."""
        named = [column for column in self.body if not column.name.isdecimal()]
        items = [column for column in named if names.is_numbered(column.name)]
        if len(self.body) == 1:
            items = self.body
            is_plain = not (self.row_id or self.given.item or items[0].holds_separators)
        elif names.are_numbered([column.name for column in items]) or not named:
            items, is_plain = items or self.body, True
        else:
            items = self.body[self.body.index(named[-1]) :]
            runs_on = len(items) > 1 and len(items[1].values) >= _RUNNING_ON * self.rows
            is_plain = runs_on and (len(named) == 1 or names.is_item(named[-1].name))
        if not is_plain:
            return Proposal("lines", Evidence.POSSIBLE, self.row_id, self.body)
        others = [column for column in self.body if column not in items]
        is_whole = all(map(_is_detail, others)) and not any(names.is_basket(c.name) for c in others)
        return Proposal(
            "lines", Evidence.SHAPED if is_whole else Evidence.LIKELY, self.row_id, items
        )

    def _categorical(self) -> Iterator[Proposal]:
        if len(self.body) < 2 or any(column.holds_lists for column in self.body):
            return
        asides = [c for c in self.body if c.is_serial or (c.holds_times and len(c.counts) > 2)]
        texts = [c for c in self.body if c.comes_once and not (c.holds_numbers or c in asides)]
        items = [column for column in self.body if column not in (*asides, *texts)]
        if not items:
            return
        # A column that is yes or blank gives the same items as it would in a one-hot table.
        amounts = [column for column in items if column.holds_quantities]
        two_sided = [c for c in amounts if len(c.counts) == 2 or not c.holds_flags]
        is_onehot = all(c in amounts or _is_detail(c) for c in items) and len(amounts) > 1
        is_onehot |= len(two_sided) > len(items) / 2
        is_long = any(names.hints_at_id(c.name) or names.is_item(c.name) for c in items)
        few = [column for column in items if column.has_few_values]
        evidence = Evidence.POSSIBLE
        if len(items) > 2 and not (is_long or is_onehot):
            has_names = not (self.is_unnamed or any(names.is_numbered(c.name) for c in items))
            # Without names, columns of whole numbers may as well be ids.
            has_measures = has_names or any(column.holds_measures for column in items)
            attributes = [c for c in items if c in few or (has_measures and c.holds_numbers)]
            if has_names and few == items and not texts:
                evidence = Evidence.SHAPED
            elif len(attributes) > len(items) / 2:
                evidence = Evidence.LIKELY
        yield Proposal("categorical", evidence, self.row_id, items)

    def _long(self, by_row: list[Proposal]) -> Iterator[Proposal]:
        given = self.given
        rivals = {proposal.layout for proposal in by_row if proposal.evidence >= Evidence.SHAPED}
        if given.basket and given.item:
            is_list = any(column.holds_lists for column in self.left)
            if not (is_list or rivals - {"list"}):
                yield Proposal("long", Evidence.GIVEN, self.row_id, self.left)
            return
        if "list" in rivals or (rivals - {"categorical"} and not self.is_unnamed):
            return
        for (basket, for_basket), (items, for_items) in product(self._keys(), self._items()):
            if set(basket).isdisjoint(items) and not any(c.holds_lists for c in basket + items):
                yield Proposal("long", self._together(for_basket, for_items), basket, items)

    def _together(self, for_basket: Evidence, for_items: Evidence) -> Evidence:
        """What speaks for an id and an item together: as much as for the weaker of the two."""
        given = self.given
        is_pair = (
            len({c.name for c in self.spare} - {*given.kept} | {*given.basket, *given.item}) == 2
        )
        if is_pair and (given.layout or (self.source.headed and for_basket >= Evidence.SHAPED)):
            return Evidence.NAMED
        if min(for_basket, for_items) == Evidence.SHAPED:
            return Evidence.LIKELY
        if min(for_basket, for_items) == Evidence.POSSIBLE < max(for_basket, for_items):
            return Evidence.LIKELY if for_basket > for_items else Evidence.POSSIBLE
        return min(for_basket, for_items)

    def _keys(self) -> list[tuple[list[Column], Evidence]]:
        if self.given.basket:
            return [(self.row_id, Evidence.GIVEN)]
        spare = [column for column in self.spare if not names.is_item(column.name)]
        if self.given.layout and len(self.spare) == 2 and not any(map(_is_detail, spare)):
            spare = spare[:1]  # of two columns, the id comes first
        keys = [([column], Evidence.NAMED) for column in spare if names.is_basket(column.name)]
        days = [column for column in spare if column.holds_times and not column.comes_once]
        others = [c for c in spare if not (names.is_basket(c.name) or c.holds_times)]
        for column in others:
            if names.is_id(column.name):
                if names.is_owner(column.name) and days:
                    keys.append(([column, days[0]], Evidence.LIKELY))
                keys.append(([column], Evidence.SHAPED))
        guesses = [
            c for c in others if not (names.is_id(c.name) or c.is_unique or c.holds_measures)
        ]
        guesses.sort(key=lambda column: not (names.hints_at_id(column.name) or column.groups_rows))
        for column in guesses[:_MOST_GUESSES] or ([] if keys else others[:1]):
            # A table that is sorted by a class has runs too, but only a few long ones.
            has_runs = column.groups_rows and len(column.counts) ** 2 >= self.rows
            is_likely = names.hints_at_id(column.name) or (has_runs and column.is_coded)
            keys.append(([column], Evidence.LIKELY if is_likely else Evidence.POSSIBLE))
        return keys + [([column], Evidence.POSSIBLE) for column in days[:1]]

    def _items(self) -> list[tuple[list[Column], Evidence]]:
        if self.given.item:
            return [(self.left, Evidence.GIVEN)]
        if named := [column for column in self.left if names.is_item(column.name)]:
            return [([column], Evidence.NAMED) for column in named]
        guesses = [c for c in self.body if c.values and not (c.holds_times or names.is_id(c.name))]
        guesses = [column for column in guesses if not column.holds_measures]
        guesses.sort(key=lambda c: (not names.hints_at_item(c.name), _is_detail(c), c.is_coded))
        return [
            ([column], Evidence.LIKELY if names.hints_at_item(column.name) else Evidence.POSSIBLE)
            for column in guesses[: _MOST_GUESSES + 1]
        ]


def _is_detail(column: Column) -> bool:
    """Whether a column tells of the sale itself, as its date, shop or customer does."""
    is_amount = names.is_amount(column.name) and column.is_coded
    is_named = is_amount or names.is_place(column.name) or names.is_id(column.name)
    return column.holds_times or column.is_serial or (is_named and not column.holds_flags)
