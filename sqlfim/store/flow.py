"""Moves batches along: on threads of their own, by way of the disk, and into DuckDB."""

import os
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import Any, TypeVar

import pyarrow as pa

from sqlfim.errors import StoreError

T = TypeVar("T")
U = TypeVar("U")

#: More readers than this would only wait for the one writer.
MOST_THREADS = 4
SPOOL_MEMORY = 32 << 20
#: DuckDB stores rows in groups of this many, and gives each thread a batch at a time.
ROW_GROUP = 122_880
_ROW_GROUP_BYTES = 64 << 20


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


def gathered(tables: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    """The same rows, in tables that double until they reach `size` bytes. Nothing is copied.

    They start small so that little is wasted if the first one shows that the reading must restart.
    """
    waiting: list[pa.Table] = []
    held = given = 0
    for table in tables:
        waiting.append(table)
        held += table.get_total_buffer_size()
        if held >= min(given, size):
            yield pa.concat_tables(waiting)
            waiting, held, given = [], 0, given + held
    if waiting:
        yield pa.concat_tables(waiting)


def in_row_groups(batches: Iterable[pa.RecordBatch]) -> Generator[pa.RecordBatch, None, None]:
    """The same rows, a row group at a time. DuckDB copies any others again, on one thread."""
    waiting: list[pa.RecordBatch] = []
    rows = size = 0
    for batch in batches:
        while len(batch):
            part, batch = batch[: ROW_GROUP - rows], batch[ROW_GROUP - rows :]
            waiting.append(part)
            rows, size = rows + len(part), size + part.nbytes
            if rows == ROW_GROUP or size > _ROW_GROUP_BYTES:
                yield pa.concat_batches(waiting)
                waiting, rows, size = [], 0, 0
    if waiting:
        yield pa.concat_batches(waiting)


@contextmanager
def scanned(
    schema: pa.Schema, batches: Generator[pa.RecordBatch, None, None]
) -> Iterator[pa.RecordBatchReader]:
    """A source that one step may scan, while its batches are made on DuckDB's threads."""
    failures: list[BaseException] = []

    def guarded() -> Iterator[pa.RecordBatch]:
        # An error that passed through DuckDB would come out as text.
        try:
            yield from batches
        except GeneratorExit:
            raise
        except BaseException as error:
            failures.append(error)

    with closing(batches):
        yield pa.RecordBatchReader.from_batches(schema, guarded())
    if failures:
        raise failures[0]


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
            try:
                start = self._file.seek(self.size)
                self.size += self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise StoreError(f"Cannot write a scratch file: {error.strerror}.") from error
        return start

    def read(self, start: int, size: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(size)
