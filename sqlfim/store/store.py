"""One open database: transactions, and the executor that runs, times and traces every step."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation
from duckdb import Error as DuckDBError
from sqlalchemy import Connection, Executable, RowMapping

from sqlfim.errors import ParameterError, StoreError
from sqlfim.store.faults import translated
from sqlfim.store.opening import close_database, driver, open_database
from sqlfim.store.settings import Borrowed, pin
from sqlfim.store.steps import Sql, compose, step, unique_name

if TYPE_CHECKING:
    import pyarrow as pa

_JOIN_PLANNING = "join_order, build_side_probe_side"


@dataclass(frozen=True)
class Traced:
    """A step that has run."""

    step: str
    seconds: float
    sql: str


@dataclass
class Store:
    """A DuckDB file, or memory when `path` is None. It connects when first used."""

    path: Path | None = None
    read_only: bool = False
    memory_limit: str | None = None
    threads: int | None = None
    trace: Callable[[Traced], None] | None = None
    progress: Callable[[str], None] | None = None

    def __post_init__(self) -> None:
        self._connection: Connection | None = None
        self._closed = False

    @property
    def connection(self) -> Connection:
        """SQLAlchemy's connection."""
        if self._closed:
            raise StoreError("The database is closed.")
        if self._connection is None:
            with translated():
                self._connection = open_database(self.path, self.read_only)
                self._configure()
        return self._connection

    @property
    def duckdb(self) -> DuckDBPyConnection:
        """DuckDB's own connection, inside the same transaction."""
        return driver(self.connection)

    @cached_property
    def memory_per_thread(self) -> int:
        """The bytes that each of DuckDB's threads may use, for work that is cut to fit."""
        return int(self.value(step("store/memory_per_thread")))

    def release(self) -> None:
        """Let other processes have the file until it is next used. Scratch tables are lost."""
        if self._connection is not None and self.path is not None:
            self._disconnect()

    def close(self) -> None:
        self._closed = True
        self._disconnect()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. An inner transaction is part of the outer one.

        DuckDB discards a transaction at its first error, so never catch one inside.
        """
        if self.connection.in_transaction():
            yield
            return
        with translated(), self.connection.begin():
            yield

    def catalog(self, statement: Executable) -> list[RowMapping]:
        """Run a SQLAlchemy statement on the catalog tables, and give its rows, if it has any."""
        with self.transaction():
            result = self.connection.execute(statement)
            return list(result.mappings()) if result.returns_rows else []

    def run(self, sql: Sql) -> None:
        with self._executing(sql) as connection:
            connection.execute(sql.text, dict(sql.values))

    def rows(self, sql: Sql) -> list[tuple[Any, ...]]:
        with self._executing(sql) as connection:
            return connection.execute(sql.text, dict(sql.values)).fetchall()

    def value(self, sql: Sql) -> Any:
        """The first column of the first row."""
        return self.rows(sql)[0][0]

    def arrow(self, sql: Sql) -> "pa.Table":
        with self._executing(sql) as connection:
            return connection.sql(sql.text, params=dict(sql.values)).to_arrow_table()

    @contextmanager
    def batches(self, sql: Sql, rows: int) -> Iterator["pa.RecordBatchReader"]:
        """The query's rows as they are made. Nothing else may run during the block."""
        with (
            self._executing(sql) as connection,
            connection.sql(sql.text, params=dict(sql.values)).to_arrow_reader(rows) as reader,
        ):
            yield reader

    def relation(self, sql: Sql) -> DuckDBPyRelation:
        """A lazy result for the user. The Arrow data that it reads is kept until the close."""
        with self._executing(Sql(sql.text, step=sql.step)) as connection:
            for name, table in sql.tables.items():
                connection.register(name, table)
            return connection.sql(sql.text, params=dict(sql.values))

    def users_query(
        self, query: str, values: Mapping[str, Any], tables: Mapping[str, Any]
    ) -> DuckDBPyRelation:
        """A user's own SQL. It cannot change the settings on which sqlfim's answers depend."""
        # A result may belong to another database, whose relations DuckDB would not read.
        tables = {
            name: table.to_arrow_table() if isinstance(table, DuckDBPyRelation) else table
            for name, table in tables.items()
        }
        try:
            with self._executing(Sql(query, tables=tables)) as connection:
                rows = connection.sql(query, params=dict(values))
                if tables and rows is not None:  # now, while the names stand for these tables
                    return connection.from_arrow(rows.to_arrow_table())
                return rows
        finally:
            with suppress(DuckDBError):
                pin(self.duckdb)

    def snapshot(self, sql: Sql) -> Sql:
        """A temporary table of the query's rows. It is never in the file, and spills if it must."""
        table = Sql(unique_name("scratch"))
        create = compose("CREATE TEMP TABLE $table AS $query", table=table, query=sql)
        self.run(Sql(create.text, create.values, create.tables, sql.step))
        return table

    @contextmanager
    def scratch(self, sql: Sql) -> Iterator[Sql]:
        """A `snapshot` that lasts for the block."""
        table = self.snapshot(sql)
        try:
            yield table
        finally:
            # A failed transaction refuses this, and drops the table itself as it rolls back.
            with suppress(DuckDBError):
                self.duckdb.execute(f"DROP TABLE {table.text}")

    @contextmanager
    def function(self, call: Callable[..., Any], takes: list[str], gives: str) -> Iterator[Sql]:
        """A SQL function, for the block, that DuckDB calls on Arrow arrays of the given types."""
        name = unique_name("function")
        self.duckdb.create_function(name, call, takes, gives, type="arrow")  # type: ignore[call-overload]
        try:
            yield Sql(name)
        finally:
            with suppress(DuckDBError):
                self.duckdb.remove_function(name)

    @contextmanager
    def joining_in_order(self) -> Iterator[None]:
        """Probe with each query's first table. The planner takes a stream for a single row."""
        with translated(), self._borrowed.briefly("disabled_optimizers", _JOIN_PLANNING):
            yield

    def report(self, activity: str) -> None:
        """Say what long work is doing now."""
        if self.progress:
            self.progress(activity)

    @contextmanager
    def _executing(self, sql: Sql) -> Iterator[DuckDBPyConnection]:
        connection = self.duckdb
        started = time.perf_counter()
        try:
            with translated():
                for name, table in sql.tables.items():
                    connection.register(name, table)
                yield connection
        except KeyboardInterrupt:
            connection.interrupt()  # or its worker threads would finish the query first
            raise
        finally:
            for name in sql.tables:
                with suppress(DuckDBError):
                    connection.unregister(name)
        if self.trace:
            self.trace(Traced(sql.step or "query", time.perf_counter() - started, sql.text))

    def _configure(self) -> None:
        pin(self.duckdb)
        self._borrowed = Borrowed(self.duckdb, self.path.resolve() if self.path else id(self))
        # Tasks then return to the scheduler now and then, or a long one would not see Ctrl-C.
        self._borrowed.set("scheduler_process_partial", True)
        for setting, value in (("memory_limit", self.memory_limit), ("threads", self.threads)):
            if value is None:
                continue
            try:
                self._borrowed.set(setting, value)
            except DuckDBError as error:
                self._disconnect()
                raise ParameterError(
                    f"Cannot use {value!r}: --memory-limit is like 2GB, --threads like 4."
                ) from error

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection is None:
            return
        with suppress(DuckDBError):  # after a fatal error, the database takes no more statements
            self._borrowed.give_back()
        with translated():
            close_database(connection)
