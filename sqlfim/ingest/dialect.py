"""Splits text into fields, and finds the separator that does so."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from sqlfim.errors import InputError
from sqlfim.ingest.options import DoubtError

SEPARATORS = ",\t;|"
#: The separator is chosen by this many records.
_JUDGED_RECORDS = 200
_BRACKETED_LINE = re.compile(r"(?m)^[\[{][^\]}\t\n]*[\]}]\s*$")

Row = list[str]


def records(text: str, separator: str, strict: bool = False) -> Iterator[tuple[Row, int]]:
    """The fields of each record, and the number of lines up to its end."""
    if separator == " ":
        text = text.replace("\t", " ")
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            yield row, reader.line_num
    except csv.Error as error:
        raise InputError(f"Cannot split a line: {error}. Is a quote left open?") from error


def first_records(lines: list[str], separator: str, done: int = 0) -> Iterator[tuple[Row, int]]:
    """As `records`, but a quote that is left open, as in a title, takes no other line with it."""
    start = done
    for row, end in records("".join(lines[done:]), separator):
        if done + end > start + 1 and not _is_well_quoted(lines[start : done + end], separator):
            yield lines[start].rstrip("\r\n").split(separator), start + 1
            yield from first_records(lines, separator, start + 1)
            return
        start = done + end
        yield row, start


def _is_well_quoted(lines: list[str], separator: str) -> bool:
    unpadded = re.sub(r'" +', '"', "".join(lines))
    try:
        return bool(list(records(unpadded, separator, strict=True)))
    except InputError:
        return False


def find_separator(text: str, title: str) -> str:
    """The mark that splits the most lines, and the most evenly; or else a space."""

    def evenness(mark: str) -> tuple[int, int]:
        rows = islice(records(text, mark), _JUDGED_RECORDS)
        widths = Counter(len(row) for row, _ in rows if len(row) > 1)
        return widths.total(), max(widths.values(), default=0)

    if len(_BRACKETED_LINE.findall(text)) > text.count("\n") / 2:
        return "\t"  # each line is one list, and the commas in it are the list's own
    marks = [mark for mark in SEPARATORS if mark in text]
    # Numbers that are set off by tabs here and by spaces there are all items.
    if marks == ["\t"] and re.fullmatch(r"[\d\s]*", text) and re.search(r"\d \d", text):
        return " "
    if marks:
        return max(marks, key=evenness) if len(marks) > 1 else marks[0]
    if all("::" in line for line in text.splitlines() or [""]):
        return ":"  # as in MovieLens, with an empty column between each two
    if re.search(r"\.[ct]sv\b", title.lower()) and re.search(r"[^\d\s] +\S", text):
        raise DoubtError(
            f"{title} has no separator but spaces, which may be part of its labels.",
            {"separator": " "},
            {"separator": ","},
        )
    return " "
