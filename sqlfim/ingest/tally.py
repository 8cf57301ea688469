"""Counts what a read skipped or merged, so that no row vanishes unreported."""

from collections import Counter
from threading import Lock
from typing import SupportsInt

_MEANINGS = {
    "title": "Lines skipped above the data",
    "comment": "Comment lines skipped",
    "blank": "Blank rows skipped",
    "header": "Repeats of the header skipped",
    "totals": "Totals rows skipped at the end",
    "short": "Rows with fewer fields than the header, read as ending in blanks",
    "left_out": "Rows left out by --where {}",
    "no_id": "Rows without a basket id skipped",
    "no_item": "Rows without an item",
    "no_time": "Baskets without a time",
    "no_value": "Rows without a value, counted as worth 0",
    "blank_cells": "Blank cells in {}, which give no item",
    "negative": "Negative quantities read as absent",
    "late_field": "Fields not read, since the first records lack them",
    "across_files": "Rows joined to an earlier file's basket",
    "differs": "Baskets whose rows differ in {}, where the first value is kept",
    "moved": "Items in another {} than `annotate` gave them, which keep that one",
    "unlisted": "Items that the list says nothing about, such as {}",
    "unsold": "Listed products that no basket holds yet, remembered for later",
    "empty": "Empty baskets, which count in the total",
    "repeats": "Repeated items counted once in their basket",
    "line_break": "Labels that hold a line break, such as {} (is a quote left open?)",
    "null_text": "Baskets with the item {}, which may stand for a blank (--where can leave it out)",
    "alike": "Labels that only look like another, such as {}",
    "folded": "Labels merged with one that differs only in case, such as {}",
    "case": "Labels that differ from another only in case, such as {} (--fold-case merges them)",
}


class Tally:
    """`tally["no_id"]` is a count, and `notes()` puts all of them in words."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._sentences: list[str] = []
        self._lock = Lock()

    def add(self, kind: str, count: SupportsInt = 1, subject: str = "") -> None:
        if count:
            with self._lock:
                self._counts[kind, subject] += int(count)

    def say(self, sentence: str) -> None:
        """Add a note that is no count. Such notes come first."""
        self._sentences.append(sentence)

    def clear(self) -> None:
        """Forget the counts, before the rows are read again."""
        self._counts.clear()

    def __getitem__(self, kind: str) -> int:
        return sum(count for (other, _), count in self._counts.items() if other == kind)

    def notes(self) -> list[str]:
        return self._sentences + [
            f"{meaning.format(subject)}: {count:,}"
            for kind, meaning in _MEANINGS.items()
            for (other, subject), count in list(self._counts.items())
            if other == kind
        ]
