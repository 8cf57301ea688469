"""Moving batches along: in even sizes, on a thread of their own, or by way of the disk."""

from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def ahead(items: Iterable[T], threads: int | None) -> Generator[T, None, None]:
    """The same items, each made on another thread while the one before it is being used."""
    if threads == 1:
        yield from items
        return
    source = iter(items)
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(next, source, None)
        while (item := coming.result()) is not None:
            coming = worker.submit(next, source, None)
            yield item
