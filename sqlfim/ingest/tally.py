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
    "no_id": "Rows without a basket id skipped",
    "no_item": "Rows without an item",
    "no_time": "Baskets without a time",
    "negative": "Negative quantities read as absent",
    "late_field": "Fields not read, since the first records lack them",
    "across_files": "Rows joined to an earlier file's basket (--ids-repeat keeps them apart)",
    "differs": "Baskets whose rows differ in {}, where the first value is kept",
    "empty": "Empty baskets, which count in the total",
    "repeats": "Repeated items counted once in their basket",
    "line_break": "Labels that hold a line break, such as {} (is a quote left open?)",
    "alike": "Labels that only look like another, such as {}",
    "folded": "Labels merged with one that differs only in case, such as {}",
    "case": "Labels that differ from another only in case, such as {} (--fold-case merges them)",
}


class Tally:
    """`tally["no_id"]` is a count, and `notes()` puts all of them in words."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()
        self._lock = Lock()

    def add(self, kind: str, count: SupportsInt = 1, subject: str = "") -> None:
        if count:
            with self._lock:
                self._counts[kind, subject] += int(count)

    def clear(self) -> None:
        self._counts.clear()

    def __getitem__(self, kind: str) -> int:
        return sum(count for (other, _), count in self._counts.items() if other == kind)

    def notes(self) -> list[str]:
        return [
            f"{meaning.format(subject)}: {count:,}"
            for kind, meaning in _MEANINGS.items()
            for (other, subject), count in list(self._counts.items())
            if other == kind
        ]
