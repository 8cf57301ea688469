"""Takes from each of a source's files what the stream does not have of it yet."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from sqlfim.errors import ConflictError, InputError, NotFoundError
from sqlfim.ingest.known.differences import all_fingerprints, fingerprints, reading_alike
from sqlfim.ingest.known.ledger import Known, Ledger
from sqlfim.ingest.known.recognition import Sighting, recognize
from sqlfim.ingest.known.snapshots import Snapshot
from sqlfim.ingest.reading import Reading
from sqlfim.packing import Array
from sqlfim.streaming import amending
from sqlfim.streaming.amending import Commit
from sqlfim.streaming.arrivals import Arrivals, one_chunk, with_ids
from sqlfim.streaming.bookmarks import Bookmark, reached
from sqlfim.streaming.engine import Engine

#: The baskets that the stream has are passed over this many at a time.
PASSED_AT_ONCE = 100_000
#: A bookmark of this many baskets fits no other file by chance.
DISTINCTIVE_BASKETS = 20
Read = Callable[[Snapshot], Reading]


@dataclass
class Plan:
    """What to do with a source's files."""

    sightings: list[Sighting]
    #: Those whose last line was left out, since it is not whole yet.
    cut: list[Snapshot] = field(default_factory=list)
    #: For a file that is known by its bookmark, what the stream has of the last basket.
    last_baskets: dict[Snapshot, list[str | None]] = field(default_factory=dict)


def planned(files: list[Snapshot], known: list[Known], read: Read) -> Plan:
    plan = Plan(recognize(files, known))
    readable = [
        each.file if each.passed_over else _readable(each.file, read) for each in plan.sightings
    ]
    if cut := [part for part, file in zip(readable, files, strict=True) if part is not file]:
        plan = Plan(recognize(readable, known), cut)
    _find_bookmarks(plan, known, read)
    return plan


def _readable(file: Snapshot, read: Read) -> Snapshot:
    """The file, or all but its last line if that has no end yet and is all that cannot be read."""
    if (whole_lines := file.whole_lines()) is not file:
        for attempt in (file, whole_lines):
            with suppress(InputError, NotFoundError):
                for _ in read(attempt):
                    pass
                return attempt
    return file


def _find_bookmarks(plan: Plan, known: list[Known], read: Read) -> None:
    """Give the files that are not known by their bytes the bookmark that fits them, if one does."""
    claimed = {each.known.file_id for each in plan.sightings if each.known}
    latest = {row.file_id: row for row in known}.values()
    free = [row for row in latest if row.baskets and row.file_id not in claimed]
    for at_own_path in (True, False):
        for each in plan.sightings:
            if each.known or each.covered:
                continue
            if at_own_path:
                tried = [row for row in free if row.path == str(each.file.path)]
            else:  # one of format 1 has no other way to follow a file that was renamed
                tried = [row for row in free if not row.digest and _may_have_moved(row, plan)]
            if tried and (fitting := [*reached(map(with_ids, read(each.file)), tried)]):
                row, last_basket = fitting[-1]
                each.known = replace(row, bytes=0, finished=False)
                plan.last_baskets[each.file] = last_basket
                free.remove(row)


def _may_have_moved(row: Known, plan: Plan) -> bool:
    """A few baskets can fit another file by chance, so they must have left their own."""
    was_tried = any(row.path == str(each.file.path) for each in plan.sightings)
    return row.baskets >= DISTINCTIVE_BASKETS or was_tried or not Path(row.path or "").exists()


class FileFeed:
    """One file on its way into a stream. Each commit records how much of it has been taken."""

    def __init__(
        self,
        ledger: Ledger,
        sighting: Sighting,
        reading: Reading,
        expected: list[Known],
        ids_repeat: bool,
    ) -> None:
        """`expected` has the ledger's rows that this process knows of, and gains those it adds."""
        self._expected = expected
        self._ledger, self._sighting, self._reading = ledger, sighting, reading
        self._row = replace(sighting.row(), finished=False)
        self._joins_by_id = not ids_repeat and bool(reading.plan.basket)
        self._bookmark = Bookmark()
        self._engine: Engine | None = None
        self._changes: pa.Table | None = None

    def pass_over(self, arrivals: Arrivals, last_basket: list[str | None] | None) -> int:
        """Read past the baskets that the stream has, and note those that have changed since."""
        if earlier := self._sighting.earlier:
            self._compare(arrivals, reading_alike(self._ledger.store, [earlier], self._reading))
            return self._bookmark.baskets
        last_chunk = deque(self._passed(arrivals, self._row.baskets), maxlen=1)
        if last_basket is not None and self._bookmark.digest != self._row.baskets_digest:
            new = last_chunk[0][len(last_chunk[0]) - 1 :]
            old = new.set_column(0, "items", pa.array([last_basket], pa.list_(pa.string())))
            self._changes = amending.changes_of(np.array([self._row.baskets - 1]), old, new)
        return self._bookmark.baskets

    def commit(self, engine: Engine, chunk: pa.Table, batch_size: int) -> Iterator[Commit]:
        """Add the next chunk. An empty one is the end of the file."""
        if engine is not self._engine:  # another process may have written in between
            self._refuse_a_rival()
        self._engine = engine
        places = self._bookmark.baskets + np.arange(len(chunk))
        file_id = self._record(chunk)
        changes, self._changes = self._changes, None
        if changes:
            yield from amending.amend(engine, file_id, changes, by_id=self._joins_by_id)
        if not len(chunk):
            return
        chunk = chunk.append_column("file_id", [np.full(len(chunk), file_id)])
        chunk = chunk.append_column("file_basket", [places])
        title = self._sighting.file.title
        if self._joins_by_id and (rest := amending.continuing(engine, title, chunk)):
            yield from amending.amend(engine, file_id, rest, by_id=True)
            chunk = chunk.filter(places != rest["file_basket"][0].as_py())
        if len(chunk):
            yield engine.push(chunk, batch_size)

    def _compare(self, arrivals: Arrivals, earlier: Reading) -> None:
        """Pass over a grown file's old baskets, comparing each with what it was `earlier`."""
        prints, taken = all_fingerprints(map(with_ids, earlier)), self._row.baskets
        if self._sighting.known and self._sighting.known.finished:
            taken = max(taken, len(prints))  # a copy that was passed over was never counted
        places, changed = [], []
        for chunk in self._passed(arrivals, taken):
            first = self._bookmark.baskets - len(chunk)
            before, differs = prints[first : first + len(chunk)], np.ones(len(chunk), bool)
            differs[: len(before)] = fingerprints(chunk)[: len(before)] != before
            places.append(first + np.flatnonzero(differs))
            changed.append(chunk.filter(differs))
        # Half of an id can have made a basket that is no more. Its place waits for the next.
        places.append(np.arange(self._bookmark.baskets, min(taken, len(prints))))
        self._bookmark = replace(self._bookmark, baskets=taken)
        if len(at := np.concatenate(places)):
            old = one_chunk(_at(map(with_ids, earlier), at))
            self._changes = amending.changes_of(at, old, one_chunk(changed))

    def _passed(self, arrivals: Arrivals, baskets: int) -> Iterator[pa.Table]:
        """Up to so many of the first baskets, in chunks that the bookmark has moved past."""
        while left := baskets - self._bookmark.baskets:
            if not len(chunk := arrivals.take(min(left, PASSED_AT_ONCE), 1, partial=False)):
                return
            self._bookmark = self._bookmark.after(chunk)
            yield chunk

    def _record(self, chunk: pa.Table) -> int:
        """Put in the ledger that a chunk is taken. Gives the file's id."""
        self._bookmark = bookmark = self._bookmark.after(chunk)
        row = replace(
            self._row,
            finished=not len(chunk),
            baskets=bookmark.baskets,
            baskets_digest=bookmark.digest,
            last_basket=bookmark.last_basket,
        )
        (self._row,) = self._ledger.add([row])
        self._expected.append(self._row)
        assert self._row.file_id
        return self._row.file_id

    def _refuse_a_rival(self) -> None:
        row = self._row
        about_it = self._ledger.rows("path = $path OR digest = $digest", **vars(row))
        if set(about_it) - set(self._expected):
            raise ConflictError(f"Another process is feeding {row.path} to the stream.")


def _at(chunks: Iterable[pa.Table], places: Array) -> Iterator[pa.Table]:
    """The baskets at some rising places, as far as there are any."""
    first = 0
    for chunk in chunks:
        yield chunk.take(places[(places >= first) & (places < first + len(chunk))] - first)
        first += len(chunk)
