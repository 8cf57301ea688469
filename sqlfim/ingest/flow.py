"""Moves batches along: on threads of their own, and by way of the disk."""

import os
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import Any, TypeVar

T = TypeVar("T")
U = TypeVar("U")

#: Entries in a batch: enough to hide Python's overhead, and to rank the frequent items.
BATCH = 1 << 20
#: More readers than this would only wait for the one writer.
MOST_THREADS = 4
SPOOL_MEMORY = 32 << 20


def ahead(items: Iterable[T], threads: int | None) -> Generator[T, None, None]:
    """The same items, each made on another thread while the one before it is being used."""
    if threads == 1:
        yield from items
        return
    source = iter(items)
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(lambda: next(source, None))
        while (item := coming.result()) is not None:
            coming = worker.submit(lambda: next(source, None))
            yield item


def mapped(
    function: Callable[[T], U], items: Iterable[T], threads: int | None
) -> Generator[U, None, None]:
    """`map` on several threads, in order, and never more than an item a thread ahead."""
    workers = min(threads or os.cpu_count() or 1, MOST_THREADS)
    if workers == 1:
        yield from map(function, items)
        return
    coming: deque[Future[U]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            coming.append(pool.submit(function, item))
            if len(coming) > workers:
                yield coming.popleft().result()
        while coming:
            yield coming.popleft().result()


class Spool:
    """Bytes set aside: in memory, then in a nameless file that no crash can leave behind."""

    def __init__(self, database: Path | None) -> None:
        # Beside the database, since the system's temporary folder may itself be memory.
        folder = str(database.parent) if database and os.access(database.parent, os.W_OK) else None
        self._file = SpooledTemporaryFile(SPOOL_MEMORY, dir=folder)  # noqa: SIM115
        self._lock = Lock()
        self.size = 0
        weakref.finalize(self, self._file.close)

    def add(self, data: Any) -> int:
        """Append a buffer, and give its offset."""
        with self._lock:
            start = self._file.seek(self.size)
            self.size += self._file.write(data)
        return start

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)
