"""A second connection, for steps that must run while the first one's batches are being read."""

from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection

from sqlfim.store.settings import pin
from sqlfim.store.store import Store


@contextmanager
def aside(store: Store) -> Iterator[Store]:
    """A store for steps on Arrow data. It is outside the transaction, and has its own scratch."""
    with store.duckdb.duplicate() as connection:
        pin(connection)
        yield _Aside(store, connection)


class _Aside(Store):
    def __init__(self, store: Store, connection: DuckDBPyConnection) -> None:
        super().__init__(store.path, threads=store.threads, trace=store.trace)
        self._duplicate = connection

    @property
    def duckdb(self) -> DuckDBPyConnection:
        return self._duplicate
