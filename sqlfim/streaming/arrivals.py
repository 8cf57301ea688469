"""Cuts a source into batches as it arrives."""

import time
from collections.abc import Callable, Iterable, Iterator
from queue import Empty, Full, Queue
from threading import Event, Thread

import numpy as np
import pyarrow as pa

from sqlfim.ingest.labels import as_text, one_array
from sqlfim.packing import Array, nested

#: A pipe's baskets wait this long for their batch to fill.
PARTIAL_AFTER_SECONDS = 1.0
#: A source that has nothing for this long is idle.
IDLE_SECONDS = 0.05
_CHUNKS_AHEAD = 4


def for_stream(chunk: pa.Table) -> pa.Table:
    """A reading's chunk as (items, time), or just its items if it has no times."""
    return chunk.select([name for name in ("items", "time") if name in chunk.column_names])


def with_ids(chunk: pa.Table) -> pa.Table:
    """The same with any `id` too, which tells whether two files share a basket."""
    if "basket" not in chunk.column_names:
        return for_stream(chunk)
    return for_stream(chunk).append_column("id", chunk["basket"].cast(pa.string()))


def one_chunk(chunks: Iterable[pa.Table]) -> pa.Table:
    """Chunks as one. If their labels are of several types, they become text."""
    tables = list(chunks)
    if len({table.schema for table in tables}) > 1:
        tables = [table.set_column(0, "items", as_texts(table["items"])) for table in tables]
    return pa.concat_tables(tables) if tables else pa.table({"items": []})


def entries(baskets: pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """The length of each basket, and all of their labels end to end."""
    lists = one_array(baskets)
    offsets = lists.offsets.to_numpy()
    return np.diff(offsets), lists.values[offsets[0] : offsets[-1]]


def as_texts(baskets: pa.ChunkedArray) -> pa.Array:
    lengths, labels = entries(baskets)
    return nested(lengths, as_text(labels))


class Arrivals:
    """A source's chunks, read on a thread of their own so that waiting for them can be timed."""

    def __init__(self, chunks: Iterable[pa.Table], idle: Callable[[], None]) -> None:
        self._idle = idle
        self._queue: Queue[tuple[float, pa.Table] | BaseException] = Queue(_CHUNKS_AHEAD)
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
                    self._queue.put(received, timeout=IDLE_SECONDS)
                    break
                except Full:
                    continue
