"""`connect`, and the database that it gives."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Self

import duckdb

from sqlfim.api.loading import Loading
from sqlfim.api.mining import Mining
from sqlfim.api.streaming import Streaming
from sqlfim.store.steps import Sql
from sqlfim.store.store import Store, Traced


class Database(Loading, Mining, Streaming):
    """An open DuckDB file with its datasets, runs and streams."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def sql(
        self, query: str, parameters: dict[str, object] | None = None
    ) -> duckdb.DuckDBPyRelation:
        """Run any SQL. The results are in the views of the schema `sqlfim`."""
        return self.store.relation(Sql(query, parameters or {}))

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def connect(
    path: str | PathLike[str] | None = None,
    *,
    read_only: bool = False,
    memory_limit: str | None = None,
    threads: int | None = None,
    trace: Callable[[Traced], None] | None = None,
    progress: Callable[[str], None] | None = None,
) -> Database:
    """Open a DuckDB file, creating it unless `read_only`. With no path, work in memory.

    `trace` is called with each SQL step and its time, and `progress` with what long work is doing.
    """
    file = None if path in (None, ":memory:") else Path(str(path)).expanduser()
    store = Store(file, read_only, memory_limit, threads, trace, progress)
    store.connection  # noqa: B018  (a file that cannot be opened fails here, not on first use)
    return Database(store)
