"""Adds baskets to a stream so that a crash or a retry never counts one twice."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress

import pyarrow as pa

from sqlfim.errors import ConflictError, LockedError
from sqlfim.ingest.reading import Reading
from sqlfim.store.store import Store
from sqlfim.streaming.engine import Engine, Progress
from sqlfim.streaming.feeding import Arrivals, Bookmark
from sqlfim.streaming.record import StreamRecord

#: A batch id is remembered for this many batches.
KEEP_BATCH_IDS = 100_000
#: Batches that are ready share a transaction, up to about this much work and these many baskets.
COMMIT_SECONDS, COMMIT_BASKETS = 1.0, 200_000
#: Long enough for a process that is waiting for the file to take it.
PAUSE_SECONDS = 0.03


class Writer:
    def __init__(self, store: Store, record: StreamRecord) -> None:
        self.store, self.record = store, record
        self._engine: Engine | None = None
        self._held_since: float | None = time.monotonic()

    def push(self, chunk: pa.Table, batch_id: str | None) -> Progress:
        """Add a chunk as one batch, unless its id is known."""
        record = self.record
        with self._transaction() as engine:
            if batch_id is not None and self.store.rows(record.step("batch_id", batch_id=batch_id)):
                return Progress(repeated=len(chunk))
            if not len(chunk):
                return Progress()
            progress, _ = engine.push(chunk, len(chunk))
            if batch_id is not None:
                batch = engine.record.batches
                record.insert(
                    self.store,
                    "stream_batch_ids",
                    pa.table({"batch": [batch], "batch_id": [batch_id]}),
                )
                record.remove(
                    self.store, "stream_batch_ids", "batch <= $old", old=batch - KEEP_BATCH_IDS
                )
            return progress

    def feed(
        self,
        reading: Reading,
        batch_size: int,
        path: str | None,
        *,
        again: bool,
        share: bool,
    ) -> Iterator[tuple[Progress, pa.Table | None]]:
        """Commit a source's batches, after those that were taken from its `path` before."""
        store, record = self.store, self.record
        self._hold()
        stored = Bookmark.stored(store, record, path) if path else None
        taken = Bookmark(path) if path and again else stored
        let_go: Callable[[], None] = self.let_go if share else lambda: None
        with closing(Arrivals(reading, let_go)) as arrivals:
            if taken and taken.baskets:
                let_go()
                taken.passed(arrivals, record.name)
                yield Progress(repeated=taken.baskets), None
            batches = 1
            while len(chunk := arrivals.take(batch_size, batches, partial=reading.live)):
                held_since, started = self._hold(), time.monotonic()
                with self._transaction() as engine:
                    if taken:
                        if Bookmark.stored(store, record, taken.path) != stored:
                            raise ConflictError(
                                f"Another process is feeding {path} to {record.name!r}."
                            )
                        stored = taken = taken.after(chunk)
                        taken.save(store, record)
                    progress, events = engine.push(chunk, batch_size)
                pace = min(COMMIT_SECONDS / (time.monotonic() - started), 8)
                batches = max(1, min(int(progress.batches * pace), COMMIT_BASKETS // batch_size))
                if time.monotonic() - held_since > COMMIT_SECONDS / 2:
                    let_go()
                yield progress, events
        self._hold()

    @contextmanager
    def _transaction(self) -> Iterator[Engine]:
        """An engine is kept only if its work was committed, and used only if nobody else's was."""
        engine, self._engine = self._engine, None
        with self.store.transaction():
            record = self.record.now(self.store)
            if engine is None or engine.record != record:
                engine = Engine(self.store, record)
            yield engine
        self._engine = engine

    def let_go(self) -> None:
        if self._held_since is not None:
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
