"""Cuts a source into batches as it arrives, and remembers how much of a file has been taken."""

import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import Self

import numpy as np
import pyarrow as pa

from sqlfim.errors import ConflictError
from sqlfim.ingest.labels import as_text, label, one_array
from sqlfim.mining.levels import scatter
from sqlfim.packing import Array, nested
from sqlfim.store.store import Store
from sqlfim.streaming.record import StreamRecord

#: A pipe's baskets wait this long for their batch to fill.
PARTIAL_AFTER_SECONDS = 1.0
#: A source that has nothing for this long is idle.
IDLE_SECONDS = 0.05


def one_chunk(chunks: Iterable[pa.Table]) -> pa.Table:
    """Chunks as one, with only the columns that a stream uses."""
    tables = [
        chunk.select([n for n in ("items", "time") if n in chunk.column_names]) for chunk in chunks
    ]
    if len({table.schema for table in tables}) > 1:
        for at, table in enumerate(tables):
            lengths, items = _entries(table)
            tables[at] = table.set_column(0, "items", nested(lengths, as_text(items)))
    return pa.concat_tables(tables) if tables else pa.table({"items": []})


class Arrivals:
    """A source's chunks, read on a thread of their own so that waiting for them can be timed."""

    def __init__(self, chunks: Iterable[pa.Table], idle: Callable[[], None]) -> None:
        self._idle = idle
        self._queue: Queue[tuple[float, pa.Table] | BaseException] = Queue(4)
        self._held: list[tuple[float, pa.Table]] = []
        self._end: BaseException | None = None
        self._closed = Event()
        # A daemon, since nothing can interrupt its wait for a pipe.
        Thread(target=self._read, args=(chunks,), daemon=True).start()

    def take(self, batch_size: int, batches: int, partial: bool) -> pa.Table:
        """Up to so many whole batches; else the rest at the end or, if `partial`, when overdue."""
        while not self._end and self._baskets < batch_size * batches:
            overdue = self._held and time.monotonic() - self._held[0][0] > PARTIAL_AFTER_SECONDS
            ready = self._baskets >= batch_size or (partial and overdue)
            if not self._receive(0 if ready else IDLE_SECONDS):
                if ready:
                    break
                self._idle()
        count = min(self._baskets // batch_size, batches) * batch_size
        if not count and self._end and not isinstance(self._end, StopIteration):
            raise self._end
        return one_chunk(self._cut(count or self._baskets))

    def close(self) -> None:
        self._closed.set()

    @property
    def _baskets(self) -> int:
        return sum(len(chunk) for _, chunk in self._held)

    def _cut(self, count: int) -> Iterator[pa.Table]:
        while count:
            came, chunk = self._held.pop(0)
            if len(chunk) > count:
                self._held.insert(0, (came, chunk[count:]))
            yield (chunk := chunk[:count])
            count -= len(chunk)

    def _receive(self, seconds: float) -> bool:
        try:
            received = self._queue.get(timeout=seconds)
        except Empty:
            return False
        if isinstance(received, BaseException):
            self._end = received
        elif len(received[1]):
            self._held.append(received)
        return True

    def _read(self, chunks: Iterable[pa.Table]) -> None:
        source = iter(chunks)
        received: tuple[float, pa.Table] | BaseException | None = None
        while not isinstance(received, BaseException) and not self._closed.is_set():
            try:
                chunk = next(source)
                received = time.monotonic(), chunk
            except BaseException as end:
                received = end
            while not self._closed.is_set():
                try:
                    self._queue.put(received, timeout=0.1)
                    break
                except Full:
                    continue


@dataclass(frozen=True)
class Bookmark:
    """The first baskets of a file: how many, and a digest of their items."""

    path: str
    baskets: int = 0
    digest: int = 0

    @classmethod
    def stored(cls, store: Store, record: StreamRecord, path: str) -> Self:
        found = store.rows(record.step("source", path=path))
        return cls(path, *(found[0] if found else ()))

    def after(self, chunk: pa.Table) -> Self:
        """With a chunk more. The digest depends neither on the chunks nor on a basket's order."""
        lengths, items = _entries(chunk)
        items = items.dictionary_encode()
        hashes = [zlib.crc32((label(text) or "").encode()) for text in items.dictionary.to_pylist()]
        which = items.indices.cast(pa.int64()).fill_null(-1).to_numpy()
        entries = np.array([*hashes, 0], np.int64)[which]
        entries += np.repeat((self.baskets + np.arange(len(chunk))) << 32, lengths)
        digest = (self.digest + int(scatter(entries).sum())) % 2**64
        return type(self)(self.path, self.baskets + len(chunk), digest)

    def passed(self, arrivals: Arrivals, name: str) -> None:
        """Read past these baskets, making sure that they are the same."""
        read = type(self)(self.path)
        while left := self.baskets - read.baskets:
            if not len(chunk := arrivals.take(min(left, 100_000), 1, partial=False)):
                break
            read = read.after(chunk)
        if read != self:
            raise ConflictError(
                f"The stream {name!r} has taken {self.baskets:,} baskets from {self.path}, which "
                "now begins with others. Give --again to add all of it as new baskets."
            )

    def save(self, store: Store, record: StreamRecord) -> None:
        record.remove(store, "stream_sources", "path = $path", path=self.path)
        digest = pa.array([self.digest], pa.uint64())
        row = {"path": [self.path], "baskets": [self.baskets], "digest": digest}
        record.insert(store, "stream_sources", pa.table(row))


def _entries(chunk: pa.Table) -> tuple[Array, pa.Array]:
    """The length of each basket, and all of their labels end to end."""
    lists = one_array(chunk["items"])
    offsets = lists.offsets.to_numpy()
    return np.diff(offsets), lists.values[offsets[0] : offsets[-1]]
