"""Finds what stands above a text's data: a header or a title, which is a row unlike the others."""

import math
import re
from collections import Counter
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise, takewhile, zip_longest

from sqlfim.ingest import names
from sqlfim.ingest.columns import ENOUGH_ROWS, count_up
from sqlfim.ingest.dialect import Row
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.store.expressions import plain

#: A header is looked for in this many rows, and a title without one in half as many.
TOP_ROWS = 20
#: A row of new words is a header if data would have one this seldom, and in doubt if this seldom.
_SURELY_NO_DATA, _HARDLY_DATA = 1 / 1000, 1 / 50
#: The share of rows that have one length in a table, and of cells with digits in a coded column.
_MOST_ROWS, _MOST_CELLS = 0.8, 0.6
#: A header may have one name in this many that is also a value, as `class` or `none` can be.
_NAMES_PER_VALUE = 10
#: Cells of one verdict decide if they are more than this many times those of the other.
_CLEAR_MAJORITY = 2

#: A title has one of these where no basket does.
_TITLE_SIGNS = {
    "a colon": r"(?m):( |$)",
    "a date": r"\d[-/.]\d\d?[-/.]\d\d",
    "a report's words": (
        r"(?i)\b(export(ed)?|report|generated|sales|baskets|transactions|orders|data(set)?)\b"
    ),
    "a long phrase": r"( \S+){3}",
    "letters": r"[^\W\d_]",
}


class _Verdict(Enum):
    """How a cell compares with the values under it."""

    #: It comes again, or it is a code among codes.
    LIKE = auto()
    #: It is of another kind, such as a word above numbers.
    UNLIKE = auto()
    #: It is a word among words, but comes nowhere else.
    NEW = auto()


_LIKE, _UNLIKE, _NEW = _Verdict


class _Candidate:
    """A row, compared with the rows below it."""

    def __init__(self, rows: list[Row], at: int) -> None:
        self.at, self.row, self.below = at, rows[at], rows[at + 1 :]
        self.cells = [cell for cell in self.row if cell]
        # A header comes again where files were joined, but never twice running.
        if not any(one == other == self.row for one, other in pairwise(rows[at:])):
            self.below = [row for row in self.below if row != self.row]
        self.copies = len(rows) - (at + 1) - len(self.below)

    @cached_property
    def seen(self) -> Counter[str]:
        return Counter(cell for row in self.below for cell in row if cell)

    @cached_property
    def columns(self) -> list[tuple[str, list[str]]]:
        """Each of its cells, with the values under it."""
        both = zip(self.row, zip_longest(*self.below), strict=False)
        return [(cell, [value for value in under if value]) for cell, under in both if cell]

    @cached_property
    def verdicts(self) -> Counter[_Verdict]:
        return Counter(self._verdict(cell, under) for cell, under in self.columns)

    def _verdict(self, cell: str, under: list[str]) -> _Verdict:
        but_a_total = under[:-1] if len(under) > 2 else under
        if under and names.are_flags(but_a_total):
            # One stray `x` or `y` far to the right of lines of letters makes no column of flags.
            is_an_item = cell in self.seen and names.is_word(cell) and len(set(under)) == 1
            return _LIKE if is_an_item or names.are_flags([cell]) else _UNLIKE
        if cell in self.seen or names.is_missing(cell):
            return _LIKE
        if sum(map(names.has_digit, under)) <= _MOST_CELLS * len(under):
            return _NEW
        if all(map(names.is_number, under)):
            return _LIKE if names.is_number(cell) else _UNLIKE
        return _LIKE if names.has_digit(cell) else _UNLIKE

    @cached_property
    def full_columns(self) -> int:
        """How many cells most of the rows below have filled, at the least."""
        filled = sorted(sum(map(bool, row)) for row in self.below)
        return filled[int((1 - _MOST_ROWS) * len(filled))] if filled else 0

    @property
    def is_data(self) -> bool:
        if not self.below or len(self.cells) <= self.full_columns / 2:
            return False
        if len(self.cells) == 1:  # one cell with a digit may as well be a title
            return self.cells[0] in self.seen
        against = _CLEAR_MAJORITY * self.verdicts[_UNLIKE] + self.verdicts[_NEW]
        return self.verdicts[_LIKE] > against and not self.heads_ids

    @property
    def heads_ids(self) -> bool:
        """Whether it starts with `id` or the like above codes. Its other names may be numbers."""
        return names.is_id(self.row[0]) and self._verdict(*self.columns[0]) is _UNLIKE

    @property
    def has_known_names(self) -> bool:
        """Whether it names an id and an item, or all items, or numbers the places of a basket."""
        cells = self.cells
        tells_of_sale = any(names.is_time(cell) or names.is_place(cell) for cell in cells)
        if (any(map(names.is_id, cells)) or tells_of_sale) and any(map(names.is_item, cells)):
            is_named = any(map(names.is_basket, cells)) or bool(self.below) or "_" in "".join(cells)
        elif len(cells) == 1:
            is_named = bool(self.below) and (names.is_items(cells[0]) or names.is_basket(cells[0]))
        else:
            return self._numbers_places
        words = list(filter(names.is_word, cells))
        return is_named and sum(w in self.seen for w in words) <= len(words) // _NAMES_PER_VALUE

    @property
    def _numbers_places(self) -> bool:
        places = [cell for cell in self.cells if names.is_numbered(cell)]
        if not (names.are_numbered(places) and self.below) or len(places) < len(self.cells) / 2:
            return False
        # The items themselves may be spelled 1, 2, 3 or item1, item2.
        values = [cell for row in self.below for cell in row[self.row.index(places[-1]) :] if cell]
        values = values or [cell for row in self.below for cell in row[1:] if cell]
        stem = places[0].rstrip("0123456789")
        return not any(value.rstrip("0123456789") == stem for value in values)

    @property
    def heads_row_numbers(self) -> bool:
        """As R and pandas write a table: the rows below are numbered, and this one is not."""
        numbers = [row[0] for row in self.below]
        is_named = len(self.row) > 1 and not self.row[0].isdecimal()
        is_title = self.row[0] and (len(self.cells) == 1 or _is_dated_or_labelled(self.cells))
        return is_named and not is_title and count_up(numbers) and int(numbers[0]) <= 1

    @cached_property
    def spans_a_table(self) -> bool:
        """Whether the rows below have one length, and it has a name for each full column."""
        lengths = Counter(map(len, self.below))
        if len(self.cells) < 2 or not lengths:
            return False
        length, rows = lengths.most_common(1)[0]
        is_even = rows >= _MOST_ROWS * len(self.below) and length <= len(self.row) + 1
        return is_even and len(self.cells) + 1 >= self.full_columns

    @property
    def differs_in_kind(self) -> bool:
        return self.verdicts[_UNLIKE] > _CLEAR_MAJORITY * self.verdicts[_LIKE]

    @property
    def chance(self) -> float:
        """How often a row of data would be as new as this one."""
        is_common = self.copies > max(1, _HARDLY_DATA * len(self.below))
        if is_common or self.has_values:
            return 1
        new = (under for cell, under in self.columns if cell not in self.seen)
        return math.prod(map(self.chance_of_a_new_one_among, new))

    def chance_of_a_new_one_among(self, values: list[str]) -> float:
        """Good and Turing's estimate: it is the share of the values so far that came just once."""
        return (sum(self.seen[value] == 1 for value in values) + 1) / (len(values) + 2)

    @property
    def has_one_telling_name(self) -> bool:
        is_known = any(names.is_basket(cell) or names.is_item(cell) for cell in self.cells)
        return self.heads_ids or (is_known and not self.has_values)

    @property
    def has_values(self) -> bool:
        return self.verdicts[_LIKE] > len(self.cells) // _NAMES_PER_VALUE


def find_header(rows: list[Row], options: ReadOptions, title: str) -> int | None:
    """Which of these trimmed, non-blank rows names the columns, if one does."""
    if options.header is False or not rows:
        return None
    top = rows[: TOP_ROWS if options.skip is None else 1]
    if wanted := {plain(name) for name in options.named if not name.isdecimal()}:
        held = [len(wanted & set(map(plain, row))) for row in top]
        if max(held):
            return held.index(max(held))
    if len(rows) == 1 and options.layout != "lines" and _heads_nothing(rows[0]):
        return 0

    # A row above the header is passed over only if it is no data, so the search ends at data.
    above_data: list[_Candidate] = []
    for candidate in (_Candidate(rows, at) for at in range(len(top))):
        is_first = not any(each.spans_a_table and each.differs_in_kind for each in above_data)
        if candidate.has_known_names or (is_first and candidate.heads_row_numbers):
            return candidate.at
        if candidate.is_data:
            break
        above_data.append(candidate)
    widest = max((len(candidate.cells) for candidate in above_data), default=0)
    spanning = [each for each in above_data if len(each.cells) == widest and each.spans_a_table]
    spanning.sort(key=lambda candidate: _is_dated_or_labelled(candidate.cells))

    if options.header or wanted or options.layout == "onehot":
        return spanning[0].at if spanning and len(rows[0]) != len(spanning[0].cells) else 0
    if options.layout is None and _numbers_padded_columns(rows):
        raise _header_doubt(title, rows[0])
    if options.layout == "lines" or not spanning:
        return None
    best = spanning[0]
    if best.differs_in_kind or best.has_one_telling_name:
        return best.at
    # Columns that are given by position suggest that there is no header, so chance is not enough.
    if best.chance < _SURELY_NO_DATA and not options.named:
        return best.at
    if best.chance < _HARDLY_DATA or best.verdicts[_UNLIKE] >= max(best.verdicts[_LIKE], 1):
        raise _header_doubt(title, best.cells)
    return None


def _header_doubt(title: str, cells: Row) -> DoubtError:
    cause = f"{title} has the row {', '.join(cells)!r:.60}, which may be its header."
    return DoubtError(cause, {"header": True}, {"header": False})


def _numbers_padded_columns(rows: list[Row]) -> bool:
    """pandas writes 0, 1, 2 above baskets that it pads, but those numbers may be items too."""
    first, *others = rows
    is_padded = all(len(row) == len(first) for row in others) and not all(map(all, others))
    return first[0] == "0" and count_up(first) and is_padded


def _heads_nothing(row: Row) -> bool:
    """Whether a text's only row is the header of an empty export, and not one basket."""
    keyed = len(row) == 1 or any(map(names.is_id, row))
    return plain(row[0]) == "id" or (keyed and any(map(names.is_item, row)))


def _is_dated_or_labelled(cells: Row) -> bool:
    signs = (_TITLE_SIGNS[sign] for sign in ("a colon", "a date", "a report's words"))
    return any(re.search(sign, "\n".join(cells)) for sign in signs)


def title_rows(rows: list[Row], options: ReadOptions) -> int:
    """How many rows at the top of a text with no header look like a title, and not like baskets.

    None of their words comes again. They end in the text's only blank row, or in a sign of a
    title, or the baskets below have so few new words that such a row would hardly be one of them.
    """
    uses = Counter(cell for row in rows for cell in row if cell)
    new = list(takewhile(lambda row: _has_only_new_words(row, uses), rows[: TOP_ROWS // 2]))
    if not new:
        return 0
    texts = ["\n".join(filter(None, row)) for row in rows]
    for end in range(min(len(new), len(rows) - 1), 0, -1):
        if texts[end - 1] and _is_title(texts[:end], texts[end:]):
            return end
    if len(rows) <= ENOUGH_ROWS or options.layout or options.header is not None:
        return 0
    first = _Candidate(rows, 0)
    words = [cell for cell in first.cells if not names.has_digit(cell)]
    chance = first.chance_of_a_new_one_among(list(first.seen.elements())) ** len(words)
    return int(bool(words) and (first.differs_in_kind or chance < _HARDLY_DATA))


def _is_title(top: list[str], rest: list[str]) -> bool:
    """Each row is given as its cells, one to a line."""
    above, below = "\n".join(top), "\n".join(rest).strip()
    baskets = sum(map(bool, rest))
    is_set_off = all(top) and not rest[0] and "\n\n" not in below
    if is_set_off and baskets > len(top) and re.search("[ :]", above):
        return True
    # A title has a cell or two in a row, unless spaces have split it into its words.
    is_narrow = " " not in above or all(row.count("\n") < 2 for row in top)
    signs = (sign for sign in _TITLE_SIGNS.values() if re.search(sign, top[-1]))
    return is_narrow and baskets > 2 and any(not re.search(sign, below) for sign in signs)


def _has_only_new_words(row: Row, uses: Counter[str]) -> bool:
    return all(uses[cell] == row.count(cell) for cell in row if names.is_word(cell))
