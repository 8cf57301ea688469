"""Finds a text's separator, and the row that heads it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice

from sqlfim.errors import InputError
from sqlfim.ingest import names
from sqlfim.ingest.options import DoubtError, ReadOptions

SEPARATORS = ",\t;|"
#: A header is looked for in this many rows.
TOP_ROWS = 20

#: A title has one of these where no basket does: letters, a colon, a date, a phrase, or its words.
_TITLE_SIGNS = (
    r"[^\W\d_]",
    r"(?m):( |$)",
    r"\d[-/.]\d\d?[-/.]\d\d",
    r"( \S+){3}",
    r"(?i)\b(export(ed)?|report|generated|sales|baskets|transactions|orders|data(set)?)\b",
)

Row = list[str]


def records(text: str, separator: str, most: int | None = None) -> Iterable[tuple[Row, int]]:
    """The fields of each record, and the number of lines up to its end."""
    if separator == " ":
        text = text.replace("\t", " ")
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for row in islice(reader, most):
            yield row, reader.line_num
    except csv.Error as error:
        raise InputError(f"Cannot split a line: {error}. Is a quote left open?") from error


def find_separator(text: str, title: str) -> str:
    """The mark that splits the most lines, and the most evenly; or else a space."""

    def evenness(mark: str) -> tuple[int, int]:
        widths = Counter(len(row) for row, _ in records(text, mark, 200) if len(row) > 1)
        return widths.total(), max(widths.values(), default=0)

    marks = [mark for mark in SEPARATORS if mark in text]
    if marks:
        # Numbers that are set off by tabs here and by spaces there are all items.
        spaced = marks == ["\t"] and re.fullmatch(r"[\d\s]*", text) and re.search(r"\d \d", text)
        return " " if spaced else max(marks, key=evenness)
    if re.search(r"\.[ct]sv\b", title.lower()) and re.search(r"[^\d\s] +\S", text):
        raise DoubtError(
            f"{title} has no separator but spaces, which may be part of its labels.",
            {"separator": " "},
            {"separator": ","},
        )
    return " "


def find_header(rows: list[Row], options: ReadOptions) -> int | None:
    """Which of these trimmed, non-blank rows names the columns, if one does."""
    if options.header is False or not rows:
        return None
    top = rows[: TOP_ROWS if options.skip is None else 1]
    if wanted := {names.plain(name) for name in options.named if not name.isdecimal()}:
        held = [len(wanted & set(map(names.plain, row))) for row in top]
        if max(held):
            return held.index(max(held))
    if len(rows) == 1 and options.layout != "lines" and _heads_nothing(rows[0]):
        return 0
    widths = sorted(sum(map(bool, row)) for row in rows)
    full = widths[min(len(widths) * 9 // 10, len(widths) - 1)]
    wide = [at for at, row in enumerate(top) if sum(map(bool, row)) + (not row[0]) >= full]
    places = Counter(chain.from_iterable(rows))
    for heads in (_has_names, _stands_out)[: 1 if options.layout == "lines" else 2]:
        for at in dict.fromkeys([0, *wide] if heads is _has_names else wide):
            body = [row for row in rows[at + 1 :] if row != rows[at]]
            # Items come again further down, and the words of a title or a header do not.
            above = Counter(filter(_is_word, chain.from_iterable(rows[: at + 1])))
            again = len(rows) - at - 1 - len(body)
            recurring = sum(places[cell] > count + again for cell, count in above.items())
            if recurring <= len(above) // 10 and heads(rows[at], body):
                return at
    if options.header or wanted or options.layout == "onehot":
        return wide[0] if wide and len(rows[0]) < 2 else 0
    return None


def _is_word(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _heads_nothing(row: Row) -> bool:
    """Whether a text's only row is the header of an empty export, and not one basket."""
    keyed = len(row) == 1 or any(map(names.is_id, row))
    return names.plain(row[0]) == "id" or (keyed and any(map(names.is_item, row)))


def _has_names(row: Row, body: list[Row]) -> bool:
    cells = [cell for cell in row if cell]
    if any(map(names.is_id, cells)) and any(map(names.is_item, cells)):
        return any(map(names.is_basket, cells)) or bool(body) or "_" in "".join(cells)
    if len(cells) == 1 and body:
        return names.plain(cells[0]) in ("items", "products", "basket", "transaction", "itemset")
    numbered = next((part for part in (cells, cells[1:]) if names.are_numbered(part)), None)
    below = [cell for other in body for cell in other[1:] if cell]
    return bool(numbered and below) and sum(map(names.has_digit, below)) < len(below) / 2


def _stands_out(row: Row, body: list[Row]) -> bool:
    """Whether the row is of another kind than the table under it."""
    even = [other for other in body if len(other) == len(row) or len(other) == len(body[0])]
    if len(row) < 2 or not body or len(even) < 0.8 * len(body) or len(body[0]) > len(row) + 1:
        return False
    columns = [[cell for cell in cells if cell] for cells in zip(*even, strict=False)]
    pairs = [(name, cells) for name, cells in zip(row, columns, strict=False) if cells]
    flagged = [
        not names.are_flags([name]) and names.are_flags(cells[: max(len(cells) - 1, 2)])
        for name, cells in pairs
    ]
    if sum(flagged) >= max(len(pairs) - 1, 2):
        return True
    if sum(map(_is_word, row)) <= len(pairs) / 2:
        return False
    for name, cells in pairs:
        if not names.has_digit(name) and sum(map(names.has_digit, cells)) > 0.6 * len(cells):
            return True
    if any(names.is_basket(name) or names.is_item(name) for name in row):
        return True
    values = [cell for cells in columns for cell in cells]
    return len(body) >= 4 and len(set(values)) <= len(values) / 2


def title_lines(rows: list[Row]) -> int:
    """How many rows at the top of a text with no header look like a title, and not like baskets.

    None of their words comes again. They end in the text's only blank row, or in a sign of a title.
    """
    texts = ["\n".join(filter(None, row)) for row in rows]
    for end in range(min(TOP_ROWS // 2, len(rows) - 1), 0, -1):
        above, below = "\n".join(texts[:end]), "\n".join(texts[end:]).strip()
        words = set(filter(_is_word, above.split("\n")))
        if not texts[end - 1] or not words.isdisjoint(below.split("\n")):
            continue
        baskets = sum(map(bool, texts[end:]))
        only_gap = not texts[end] and all(texts[:end]) and "\n\n" not in below
        if only_gap and baskets > end and re.search("[ :]", above):
            return end
        # A title has a cell or two in a row, unless spaces have split it into its words.
        narrow = " " not in above or all(text.count("\n") < 2 for text in texts[:end])
        signs = (sign for sign in _TITLE_SIGNS if re.search(sign, texts[end - 1]))
        if narrow and baskets > 2 and any(not re.search(sign, below) for sign in signs):
            return end
    return 0
