"""Tells which of a source's files are known, which have grown, and which are new.

A file *continues* a known state if it begins with all of that state's bytes. Where those are so few
or so monotonous that an unrelated file could begin with them too, it must also be the only heir.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from sqlfim.errors import InputError
from sqlfim.ingest.known.ledger import Known
from sqlfim.ingest.known.snapshots import Snapshot, digest_of, snapshots_of
from sqlfim.words import plural

#: A note names this many files, and counts the rest.
NAMED_FILES = 5


@dataclass
class Sighting:
    """One of a source's files, and the `known` state that it is or continues, if any."""

    file: Snapshot
    known: Known | None = None
    #: It is that very state.
    unchanged: bool = False
    #: All of it is in another file, which is known or is being read now.
    covered: bool = False

    @property
    def passed_over(self) -> bool:
        return self.covered or (self.unchanged and self.known is not None and self.known.finished)

    @property
    def earlier(self) -> Snapshot | None:
        """If it has grown, the file as it was."""
        if self.known and self.known.bytes and not self.unchanged:
            return self.file.beginning(self.known.bytes)
        return None

    @property
    def is_news(self) -> bool:
        """Whether the ledger lacks this name or this state of it."""
        return not (self.known and _stamp_vouches(self.file, self.known))

    def row(self) -> Known:
        """For the ledger."""
        return (self.known or Known()).seen_as(self.file)


def recognize(files: Sequence[Snapshot], known: Sequence[Known]) -> list[Sighting]:
    """A sighting for each file. `known` is in the ledger's order."""
    index = _Index(known)
    sightings = [index.sight(file) for file in files]
    _find_covered(sightings, index)
    _find_heirs(sightings, known)
    return sightings


def notes(sightings: Sequence[Sighting], holder: str) -> list[str]:
    """What was passed over, in whole or in part. `holder` is the dataset or stream, in words."""
    passed = [each.file.title for each in sightings if each.passed_over]
    grown = [each.file.title for each in sightings if each.known and not each.passed_over]
    sentences = []
    if passed:
        sentences.append(
            f"Passed over {plural(len(passed), 'file')} whose baskets {holder} has already "
            f"(--again adds them again): {_listed(passed)}"
        )
    if grown:
        sentences.append(
            f"Added only what is new in {plural(len(grown), 'file')} whose beginning {holder} has "
            f"already: {_listed(grown)}"
        )
    return sentences


def half_line_note(file: Snapshot) -> str:
    return f"The last line of {file.title} is not whole yet, so it was left for the next time."


class _Index:
    """Known states, by their paths and by their openings."""

    def __init__(self, known: Iterable[Known]) -> None:
        self._by_path: dict[str | None, list[Known]] = defaultdict(list)
        self._by_opening: dict[str | None, list[Known]] = defaultdict(list)
        self._opening_sizes = set()
        for row in known:
            self._by_path[row.path].append(row)
            if row.bytes:
                self._by_opening[row.opening_digest].append(row)
                self._opening_sizes.add(row.opening_bytes)

    def sight(self, file: Snapshot) -> Sighting:
        for row in reversed(self._by_path.get(str(file.path), [])):
            if _stamp_vouches(file, row):
                return Sighting(file, row, unchanged=True)
        if not (beginnings := self.beginnings_of(file)):
            return Sighting(file)
        row = max(beginnings, key=lambda row: (row.bytes, row.path == str(file.path), row.file_id))
        return Sighting(file, row, unchanged=row.bytes == file.length)

    def opening_as(self, file: Snapshot) -> list[Known]:
        sizes = (size for size in self._opening_sizes if size <= len(file.opening))
        openings = (digest_of(file.opening[:size]) for size in sizes)
        return [row for opening in openings for row in self._by_opening.get(opening, [])]

    def beginnings_of(self, file: Snapshot) -> list[Known]:
        """The states with which the file begins."""
        alike = self.opening_as(file)
        digests = file.digests_at(row.bytes for row in alike) if alike else {}
        return [row for row in alike if digests.get(row.bytes) == row.digest]


def _find_covered(sightings: list[Sighting], index: _Index) -> None:
    """Mark the files that are a copy of another, or of its beginning, such as an old backup."""
    unread = [each for each in sightings if not each.passed_over and each.file.opening]
    if not unread:
        return
    longer_elsewhere = {
        row
        for each in unread
        for row in index.opening_as(each.file)
        if row.finished and row.bytes > each.file.length
    }
    others = [Sighting(file, row, True) for row in longer_elsewhere if (file := _still_there(row))]
    everything = [*sightings, *others]
    # In this order, a file that is the beginning of any other is that of the next.
    suspects: set[int] = set()
    openings = sorted((each.file.opening, place) for place, each in enumerate(everything))
    for (opening, place), (following, next_place) in pairwise(openings):
        if following.startswith(opening):
            suspects |= {place, next_place} if following == opening else {place}
    suspects = {place for place in suspects if not everything[place].passed_over}
    suspected = _Index(Known(file_id=place).seen_as(everything[place].file) for place in suspects)

    def claim(place: int) -> tuple[int, bool, int]:
        each = everything[place]
        return each.file.length, _is_in_place(each), -place

    for place, holder in enumerate(everything if suspects else ()):
        for row in suspected.beginnings_of(holder.file):
            assert row.file_id is not None
            copy = everything[row.file_id]
            is_copy = row.bytes == holder.file.length or copy.file.is_distinctive(row.bytes)
            copy.covered |= is_copy and claim(row.file_id) < claim(place)


def _find_heirs(sightings: list[Sighting], known: Sequence[Known]) -> None:
    """Decide, for each file that begins with a known state, whether it is that file grown."""
    unclaimed = {row.file_id: row.digest for row in known}  # each file's latest state
    intact = {each.known.digest for each in sightings if each.known and each.unchanged}
    # A file that is where its earlier state was has the first claim.
    for each in sorted(sightings, key=lambda each: not _is_in_place(each)):
        if each.covered:
            each.known = None
        if not (row := each.known) or each.unchanged:
            continue
        is_next = unclaimed.get(row.file_id) == row.digest
        is_heir = is_next and (
            _is_in_place(each) or not (row.digest in intact or _still_there(row))
        )
        if not (is_heir or each.file.is_distinctive(row.bytes)):
            each.known = None
        elif is_next:
            del unclaimed[row.file_id]
        else:  # it branches off from a state that another file has continued
            each.known = replace(row, file_id=None)


def _stamp_vouches(file: Snapshot, row: Known) -> bool:
    return bool(row.changed_ns) and (str(file.path), file.stamp) == (row.path, row.stamp)


def _is_in_place(sighting: Sighting) -> bool:
    file, row = sighting.file, sighting.known
    return row is not None and (str(file.path), file.stamp.inode) == (row.path, row.inode)


def _still_there(row: Known) -> Snapshot | None:
    """The file at a state's path, if it still begins with that state."""
    with suppress(InputError, OSError):
        if row.path and Path(row.path).is_file():
            (file,) = snapshots_of(row.path) or []
            if _stamp_vouches(file, row) or _Index([row]).beginnings_of(file):
                return file
    return None


def _listed(titles: list[str]) -> str:
    more = len(titles) - NAMED_FILES
    return ", ".join(titles[:NAMED_FILES]) + (f", and {more:,} more" if more > 0 else "")
