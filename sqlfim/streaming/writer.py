"""Adds baskets to a stream so that a crash or a retry never counts one twice."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from sqlfim.errors import LockedError
from sqlfim.ingest.inference import HeaderAloneError
from sqlfim.ingest.known.ledger import Known, Ledger, of_sheet
from sqlfim.ingest.known.overlaps import suspects
from sqlfim.ingest.known.recognition import Sighting, half_line_note, notes, recognize
from sqlfim.ingest.known.separators import with_separator
from sqlfim.ingest.known.snapshots import Snapshot
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.reading import Reading, read, refusing
from sqlfim.ingest.sources import File, files_of
from sqlfim.store.store import Store
from sqlfim.streaming.amending import Commit
from sqlfim.streaming.arrivals import Arrivals, for_stream, one_chunk, with_ids
from sqlfim.streaming.editions import refuse_an_edition
from sqlfim.streaming.engine import Engine, Progress
from sqlfim.streaming.files import FileFeed, planned
from sqlfim.streaming.record import StreamRecord
from sqlfim.streaming.settings import FeedOptions

#: A batch id is remembered for this many batches.
KEEP_BATCH_IDS = 100_000
#: Batches that are ready share a transaction, up to about this much work and these many baskets.
COMMIT_SECONDS, COMMIT_BASKETS = 1.0, 200_000
#: The most times as many batches as the last commit had that the next may have.
MOST_GROWTH = 8
#: Long enough for a process that is waiting for the file to take it.
PAUSE_SECONDS = 0.03


class Writer:
    def __init__(self, store: Store, record: StreamRecord) -> None:
        self.store, self.record = store, record
        self._ledger = Ledger(store, "stream_id", record.stream_id)
        self._engine: Engine | None = None
        self._held_since: float | None = time.monotonic()
        self._shares_file = False
        self._time_format = record.time_format

    def read(self, source: Any, options: ReadOptions, *, live: bool) -> Reading:
        """Open a source. By default, its dates are read as those before it were."""
        if self._time_format and options.time:
            options = replace(options, time_format=(self._time_format, *options.time_format))
        return read(self.store, source, options, live=live)

    def push(self, reading: Reading, batch_id: str | None) -> Progress:
        """Add a whole reading as one batch, unless its id is known."""
        store, record, chunk = self.store, self.record, one_chunk(map(for_stream, reading))
        with self._transaction(reading) as engine:
            if batch_id is not None and store.rows(record.step("batch_id", batch_id=batch_id)):
                return Progress(repeated=len(chunk))
            progress = engine.push(chunk, len(chunk))[0] if len(chunk) else Progress()
            if batch_id is not None and len(chunk):
                batch = engine.record.batches
                row = pa.table({"batch": [batch], "batch_id": [batch_id]})
                record.insert(store, "stream_batch_ids", row)
                record.remove(
                    store, "stream_batch_ids", "batch <= $old", old=batch - KEEP_BATCH_IDS
                )
        return replace(progress, notes=tuple(reading.tally.notes()))

    def feed(
        self, source: Any, options: ReadOptions, feeding: FeedOptions, *, share: bool
    ) -> Iterator[Commit]:
        """Commit a source's batches. With `share`, other processes may have the file in between."""
        self._shares_file, known = share, self._ledger.rows()
        self._let_go()  # a pipe may be long in giving its first line
        with refusing("the source"):
            files = files_of(source, live=True)
        if files and all(file.path for file in files):
            yield from self._feed_files(files, known, options, feeding)
        else:
            reading = self.read(files or source, options, live=True)

            def commit(engine: Engine, chunk: pa.Table) -> list[Commit]:
                return [engine.push(chunk, feeding.batch_size)] if len(chunk) else []

            with closing(Arrivals(map(for_stream, reading), self._let_go)) as arrivals:
                yield from self._commits(reading, arrivals, feeding.batch_size, commit)
        self._hold()

    def _feed_files(
        self, files: list[File], known: list[Known], options: ReadOptions, feeding: FeedOptions
    ) -> Iterator[Commit]:
        read_file = partial(self.read, options=options, live=False)
        ledger = replace(self._ledger, options=options)
        relevant = [] if feeding.again else of_sheet(known, options.sheet)
        plan = planned([*map(Snapshot, files)], relevant, read_file)
        if feeding.again:
            plan = replace(plan, sightings=[Sighting(each.file) for each in plan.sightings])
        passed = [each for each in plan.sightings if each.passed_over]
        suspected = suspects(plan.sightings, relevant)
        self._hold()
        known += ledger.add(each.row() for each in passed if each.known and each.is_news)
        said = (*notes(plan.sightings, "the stream"), *map(half_line_note, plan.cut))
        repeated = sum(each.known.baskets for each in passed if each.known)
        yield Progress(repeated=repeated, notes=said), None

        coming = [each.file for each in plan.sightings if not each.passed_over]
        # What is left of a rotated log is older than the new log, so it goes first.
        for each in sorted(plan.sightings, key=lambda each: each.known is None):
            if each.passed_over:
                continue
            alike = with_separator(options, [each.file], [*coming, *known])
            try:
                reading = self.read(each.file, alike, live=False)
            except HeaderAloneError as error:  # a new log begins so, and must not stop the others
                yield Progress(notes=(str(error),)), None
                continue
            if each in suspected:
                self._hold()
                refuse_an_edition(self.store, self.record, each, reading)
            ids_repeat = options.ids_repeat or feeding.again or self.record.from_format1
            feed = FileFeed(ledger, each, reading, known, ids_repeat)
            with closing(Arrivals(map(with_ids, reading), self._let_go)) as arrivals:
                if taken := feed.pass_over(arrivals, plan.last_baskets.get(each.file)):
                    yield Progress(repeated=taken), None
                commit = partial(feed.commit, batch_size=feeding.batch_size)
                yield from self._commits(reading, arrivals, feeding.batch_size, commit)

        # A copy is known only now that the file which covers it has been taken.
        if copies := [each.file for each in passed if each.covered]:
            self._hold()
            seen = recognize(copies, of_sheet(ledger.rows(), options.sheet))
            ledger.add((each if each.unchanged else Sighting(each.file)).row() for each in seen)

    def _commits(
        self,
        reading: Reading,
        arrivals: Arrivals,
        batch_size: int,
        commit: Callable[[Engine, pa.Table], Iterable[Commit]],
    ) -> Iterator[Commit]:
        """`commit` each chunk of the batches that are ready, and then an empty one for the end."""
        batches, at_end = 1, False
        while not at_end:
            chunk = arrivals.take(batch_size, batches, partial=reading.live)
            held_since, started, at_end = self._hold(), time.monotonic(), not len(chunk)
            with self._transaction(reading) as engine:
                done = list(commit(engine, chunk))
            pace = min(COMMIT_SECONDS / (time.monotonic() - started), MOST_GROWTH)
            batches = max(1, min(int(len(chunk) * pace), COMMIT_BASKETS) // batch_size)
            if time.monotonic() - held_since > COMMIT_SECONDS / 2:
                self._let_go()
            yield from done
        yield Progress(notes=tuple(reading.tally.notes())), None

    @contextmanager
    def _transaction(self, reading: Reading) -> Iterator[Engine]:
        """An engine is kept only if its work was committed, and used only if nobody else's was."""
        engine, self._engine = self._engine, None
        with self.store.transaction():
            record = self.record.now(self.store)
            if engine is None or engine.record != record:
                engine = Engine(self.store, record)
            if (found := _time_format(reading)) not in (None, record.time_format):
                engine.record = record.update(self.store, time_format=found)
            yield engine
        self._engine, self._time_format = engine, engine.record.time_format

    def _let_go(self) -> None:
        if self._shares_file and self._held_since is not None:
            self.store.release()
            self._held_since = None
            time.sleep(PAUSE_SECONDS)

    def _hold(self) -> float:
        """Take the file back, however long the wait. Gives the time since which it is held."""
        while self._held_since is None:
            with suppress(LockedError):
                self.store.connection  # noqa: B018  (it connects)
                self._held_since = time.monotonic()
        return self._held_since


def _time_format(reading: Reading) -> str | None:
    """How the `--time` column has turned out to be written, if that took finding out."""
    named = f"{reading.plan.time}="
    found = (each.removeprefix(named) for each in reading.times.formats if each.startswith(named))
    return next(found, None)
