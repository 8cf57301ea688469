"""`connect`, and the database that it gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from typing import Self

from duckdb import DuckDBPyRelation

from sqlfim.analysis.result import detached
from sqlfim.api.datasets import Keeping
from sqlfim.api.discovering import Discovering
from sqlfim.api.experimenting import Experimenting
from sqlfim.api.exporting import Exporting
from sqlfim.api.linking import Linking
from sqlfim.api.loading import Loading
from sqlfim.api.mining import Mining
from sqlfim.api.streaming import Streaming
from sqlfim.errors import ParameterError
from sqlfim.experiments.options import DEMO_BASKETS
from sqlfim.kinds import file_path, text, whole_number
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import joined, step
from sqlfim.store.store import Store, Traced


class Database(
    Loading,
    Keeping,
    Linking,
    Mining,
    Discovering,
    Streaming,
    Exporting,
    Experimenting,
):
    """An open DuckDB file with its datasets, runs and streams."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def sql(
        self,
        query: str,
        parameters: Mapping[str, object] | Sequence[object] = (),
        *,
        limit: int | None = None,
        **tables: object,
    ) -> DuckDBPyRelation:
        """Run any SQL. sqlfim's views are in the schema `sqlfim`.

        Each of `tables`, a data frame or a result, can be queried under its keyword.
        """
        if not isinstance(parameters, Iterable):
            raise ParameterError("The parameters of a query are a list or a dict.")
        if not isinstance(parameters, Mapping):
            parameters = {str(place): value for place, value in enumerate(parameters, 1)}
        rows = self.store.users_query(text(query, "The query"), parameters, tables)
        return _first(rows, limit)

    def info(self, *, limit: int | None = None) -> dict[str, DuckDBPyRelation]:
        """What the file holds: its `datasets`, `runs` and `streams`."""
        kinds = ("datasets", "runs", "streams")
        return {
            kind: _first(self.store.relation(step(f"store/list_{kind}")), limit) for kind in kinds
        }

    def drop(
        self, *, dataset: str | None = None, run: int | None = None, stream: str | None = None
    ) -> None:
        """Remove one dataset, run or stream. A dataset's runs stay, whole."""
        if sum(given is not None for given in (dataset, run, stream)) != 1:
            raise ParameterError("Give one of --dataset, --run and --stream.")
        if stream is not None:
            self.stream(stream).drop()
        elif run is not None:
            RunRecord.find(self.store, run).drop(self.store)
        else:
            Dataset.named(self.store, dataset).drop(self.store)

    def demo(self, baskets: int = DEMO_BASKETS) -> DuckDBPyRelation:
        """Make the dataset "demo shop", mine it in three ways, and give a row on each run."""
        from sqlfim.experiments.shop import products, shop
        from sqlfim.ingest.writing import write

        name, baskets = "demo shop", whole_number(baskets, "--baskets")
        if not Dataset.all(self.store, name=name, baskets=baskets):
            with self.store.transaction():
                write(self.store, name, shop(baskets, seed=1))
                self.annotate(products(), name, item="product", category="aisle")
        runs = [
            self.mine(name, min_support="2%", method=method, seed=1)
            for method in ("vista", "certified", "exact")
        ]
        rows = (step("experiments/compare_runs", run_id=run.id, exact=runs[-1].id) for run in runs)
        return detached(self.store, self.store.arrow(joined(" UNION ALL ", rows)))

    @contextmanager
    def reporting(self, progress: Callable[[str], None] | None) -> Iterator[None]:
        """Have `progress` called with what long work is doing, for the length of the block."""
        before, self.store.progress = self.store.progress, progress
        try:
            yield
        finally:
            self.store.progress = before

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _first(rows: DuckDBPyRelation, limit: int | None) -> DuckDBPyRelation:
    return rows if limit is None else rows.limit(whole_number(limit, "--limit", 0))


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
    file = None if path is None or path == ":memory:" else file_path(path, "The database")
    if file is None and read_only:
        raise ParameterError("A database in memory starts empty, so it cannot be read_only.")
    threads = None if threads is None else whole_number(threads, "--threads")
    store = Store(file, read_only, memory_limit, threads, trace, progress)
    store.connection  # noqa: B018  (a file that cannot be opened fails here, not on first use)
    return Database(store)
