"""Proposes the readings that a source's first rows make plausible, a layout at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import product

from sqlfim.ingest import names
from sqlfim.ingest.columns import ENOUGH_ROWS, Column, FirstRows, without

#: How many columns are tried as a long table's id, and as its item, where no name tells.
_MOST_GUESSES = 4
#: Codes such as 0, 1 and 2 look like quantities, but baskets lack at least this share of items.
_ZEROS_IN_ONEHOT = 0.4
#: Items run on past the header in at least this share of rows. Fewer are stray separators.
_RUNNING_ON = 0.2


class Evidence(IntEnum):
    """What speaks for a reading. From `SHAPED` up it may be loaded, and below it is offered."""

    POSSIBLE = auto()
    LIKELY = auto()
    #: The cells have the shape of this layout.
    SHAPED = auto()
    #: The columns' names or types say so.
    NAMED = auto()
    #: The user's options say so.
    GIVEN = auto()


POSSIBLE, LIKELY, SHAPED, NAMED, GIVEN = Evidence
#: Columns for one role in a long table, and what speaks for them.
_Choice = tuple[list[Column], Evidence]


@dataclass(frozen=True)
class Proposal:
    """The columns that are neither `basket` nor `items` are ignored."""

    layout: str
    evidence: Evidence
    basket: list[Column]
    items: list[Column]
    list_separator: str | None = None


def proposals(table: FirstRows) -> list[Proposal]:
    """Those that agree with the given options. Among equals, the earlier is the likelier."""
    layout = table.given.layout
    if layout in ("lines", "onehot", "categorical"):
        takes_id = table.given.basket or not (layout == "lines" or table.is_unnamed)
        basket = table.row_id if takes_id else []
        return [Proposal(layout, GIVEN, basket, without(table.left, basket))]
    if table.source.is_ragged and layout is None and not table.given.item:
        return list(_lines(table))
    by_row = [] if layout == "long" else list(_lists(table))
    if layout is None and not any(column.holds_lists for column in table.body):
        by_row += [*_categorical(table), *_onehot(table), *_lines(table)]
    evident = {proposal.layout for proposal in by_row if proposal.evidence >= SHAPED}
    return by_row if layout == "list" else [*_long(table, evident), *by_row]


def _lists(table: FirstRows) -> Iterator[Proposal]:
    """One column holds a whole basket in each cell."""
    ids = table.row_id or [column for column in table.spare if names.is_id(column.name)]
    basket = table.row_id or [column for column in ids if column.is_unique][:1]
    ids_repeat = bool(ids) and not any(column.is_unique for column in ids)
    is_alone = len(table.left if table.is_unnamed else table.body) == 1
    bracketed = [column for column in table.body if column.holds_lists]
    for column in table.body:
        is_for_items = is_alone or names.is_item(column.name)
        if bracketed:
            is_plain = bracketed == [column] and (is_for_items or not ids_repeat)
        elif table.given.layout == "list":
            is_plain = is_for_items
        else:
            is_named = names.is_items(column.name) or (is_alone and not ids_repeat)
            is_plain = is_named and column.holds_separators
        if is_plain or column.holds_lists or column.holds_separators:
            evidence = SHAPED if is_plain else POSSIBLE if ids_repeat else LIKELY
            yield Proposal("list", evidence, without(basket, [column]), [column])
        elif column.may_hold_lists and not ids_repeat:
            yield Proposal(
                "list", LIKELY, basket, [column], None if column.has_a_separator else " "
            )


def _categorical(table: FirstRows) -> Iterator[Proposal]:
    """Each column is an attribute, with a few values or with numbers to be cut into ranges."""
    attributes = [c for c in table.body if not (c.is_serial or c.holds_dates)]
    items = [column for column in attributes if column.holds_numbers or not column.comes_once]
    if len(table.body) < 2 or not items:
        return
    has_names = not (table.is_unnamed or any(names.is_numbered(column.name) for column in items))
    # Without names, columns of whole numbers may as well be ids.
    has_measures = has_names or any(column.holds_measures for column in items)
    fitting = sum(c.has_few_values or (has_measures and c.holds_numbers) for c in items)
    is_long = any(names.hints_at_id(column.name) or names.is_item(column.name) for column in items)
    is_long |= any(names.hints_at_item(c.name) and not c.has_few_values for c in items)
    if len(items) <= 2 or fitting <= len(items) / 2 or is_long or _is_mostly_onehot(items):
        evidence = POSSIBLE
    elif has_names and all(column.has_few_values for column in attributes):
        evidence = SHAPED
    else:
        evidence = LIKELY
    yield Proposal("categorical", evidence, table.row_id, items)


def _is_mostly_onehot(columns: list[Column]) -> bool:
    """A column that is yes or blank gives the same items in either layout, so it does not count."""
    amounts = [column for column in columns if column.holds_quantities]
    if len(amounts) > 1 and all(column.is_detail for column in without(columns, amounts)):
        return True
    return sum(len(c.counts) == 2 or not c.holds_flags for c in amounts) > len(columns) / 2


def _onehot(table: FirstRows) -> Iterator[Proposal]:
    """Each column says whether a basket has one item, or how much of it."""
    items = [column for column in table.body if column.holds_quantities and not column.is_detail]
    others = [column for column in without(table.body, items) if not column.is_detail]
    if len(items) < max(2, len(others)):
        return
    are_flags = all(column.holds_flags for column in items)
    is_sparse = sum(column.zeros for column in items) >= _ZEROS_IN_ONEHOT * table.rows * len(items)
    # Two columns of numbers, or any that have no names, may as well hold ids and items.
    may_be_amounts = len(table.left) > 2 and not table.is_unnamed
    are_amounts = may_be_amounts and (is_sparse or table.rows < ENOUGH_ROWS)
    if table.source.headed and not others and (are_flags or are_amounts):
        evidence = SHAPED
    else:
        evidence = LIKELY if are_flags or (is_sparse and may_be_amounts) else POSSIBLE
    yield Proposal("onehot", evidence, table.row_id, items)
    if others and all(column.holds_numbers for column in table.body):
        yield Proposal("onehot", POSSIBLE, table.row_id, table.body)


def _lines(table: FirstRows) -> Iterator[Proposal]:
    """Each cell is an item, wherever it stands."""
    if not table.is_unnamed:
        yield _lines_under_a_header(table)
        return
    is_list = len(table.left) == 1 and table.left[0].holds_separators
    evidence = POSSIBLE if is_list or len(table.given.item) == 1 else SHAPED
    yield Proposal("lines", evidence, table.row_id if table.given.basket else [], table.left)
    if (items := _after_details(table.left)) != table.left:
        evidence = LIKELY if len(items) > 1 or table.row_id else POSSIBLE
        yield Proposal("lines", evidence, without(table.row_id, items), items)


def _after_details(columns: list[Column]) -> list[Column]:
    """Without the ids, dates or shops in front, whose values are never among the items."""
    for at, column in enumerate(columns[:-1]):
        if not (column.counts_rows or (column.is_full and column.is_apart_from(columns[at + 1 :]))):
            return columns[at:]
    return columns[-1:]


def _lines_under_a_header(table: FirstRows) -> Proposal:
    """The items stand under Item 1, Item 2 and so on, or run on past the last name."""
    named = [column for column in table.body if not column.name.isdecimal()]
    numbered = [column for column in named if names.is_numbered(column.name)]
    if len(table.body) == 1:
        items = table.body
        is_list = items[0].holds_separators or items[0].has_a_separator
        is_plain = not (table.row_id or table.given.item or is_list)
    elif names.are_numbered([column.name for column in numbered]) or not named:
        items, is_plain = numbered or table.body, True
    else:
        items = table.body[table.body.index(named[-1]) :]
        runs_on = len(items) > 1 and len(items[1].values) >= _RUNNING_ON * table.rows
        is_plain = runs_on and (len(named) == 1 or names.is_item(named[-1].name))
    if not is_plain:
        return Proposal("lines", POSSIBLE, table.row_id, table.body)
    others = without(table.body, items)
    is_whole = all(column.is_detail and not names.is_basket(column.name) for column in others)
    return Proposal("lines", SHAPED if is_whole else LIKELY, table.row_id, items)


def _long(table: FirstRows, evident: set[str]) -> Iterator[Proposal]:
    """Each row is a basket's id and one item. `evident` are the layouts that fit a row alone."""
    given = table.given
    if given.basket and given.item:
        if not (evident - {"list"} or any(column.holds_lists for column in table.left)):
            yield Proposal("long", GIVEN, table.row_id, table.left)
        return
    if "list" in evident or (evident - {"categorical"} and not table.is_unnamed):
        return
    # Of just two columns, the one that is not the id holds the items, whatever its name.
    pair = {*given.basket, *given.item, *(column.name for column in _unkept(table))}
    for (basket, for_basket), (items, for_items) in product(_ids(table), _items(table)):
        if not basket or set(basket) & set(items) or any(c.holds_lists for c in basket + items):
            continue
        is_pair = len(pair) == 2 and pair == {column.name for column in basket + items}
        is_id_known = for_basket >= SHAPED and (table.source.headed or given.layout)
        if min(for_basket, for_items) >= NAMED or (is_pair and is_id_known):
            yield Proposal("long", NAMED, basket, items)
        else:
            yield Proposal("long", min(for_basket, LIKELY), basket, items)


def _unkept(table: FirstRows) -> list[Column]:
    return [column for column in table.spare if column.name not in table.given.kept]


def _ids(table: FirstRows) -> list[_Choice]:
    """An order, then a customer or another id, then any column that repeats, and last a day."""
    if table.given.basket:
        return [(table.row_id, GIVEN)]
    spare = [column for column in table.spare if not names.is_item(column.name)]
    days = [column for column in spare if column.holds_times and not column.comes_once][:1]
    named: list[_Choice] = []
    for column in spare:
        if names.is_owner(column.name) and days:
            named.append(([column, *days], LIKELY))
        if names.is_id(column.name):
            named.append(([column], NAMED if names.is_basket(column.name) else SHAPED))
    if table.given.layout and len(_unkept(table)) + len(table.given.item) == 2 and not named:
        return [([c for c in _unkept(table) if c in spare][:1], SHAPED)]  # the id comes first
    unnamed = [c for c in spare if not (names.is_id(c.name) or c.holds_times or c.holds_measures)]
    repeating = [column for column in unnamed if not column.is_unique]
    guesses = [([column], LIKELY if column.may_be_order_id else POSSIBLE) for column in repeating]
    guesses.sort(key=lambda guess: (guess[1], guess[0][0].groups_rows), reverse=True)
    choices = [*named, *guesses[:_MOST_GUESSES]] or [(unnamed[:1], POSSIBLE)]
    return [*choices, (days, POSSIBLE)]


def _items(table: FirstRows) -> list[_Choice]:
    """A column that is named like a product, or else words before codes."""
    if table.given.item:
        return [(table.left, GIVEN)]
    if named := [column for column in table.left if names.is_item(column.name)]:
        return [([column], NAMED) for column in named]
    labels = [c for c in table.body if c.values and not (c.holds_times or c.holds_measures)]
    guesses = [column for column in labels if not names.is_id(column.name)]
    guesses.sort(key=lambda c: (not names.hints_at_item(c.name), c.is_detail, c.is_coded))
    return [([column], POSSIBLE) for column in guesses[:_MOST_GUESSES]]
