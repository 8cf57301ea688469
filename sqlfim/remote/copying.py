"""The rows of any SQLAlchemy database as Arrow batches, for `load` to copy."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import duckdb
import pyarrow as pa
import sqlalchemy

from sqlfim.errors import InputError, ParameterError
from sqlfim.ingest.labels import label
from sqlfim.remote.postgres_shape import find_table
from sqlfim.remote.urls import connected, parsed, translated
from sqlfim.store.steps import step

BATCH = 100_000

_TOKEN = re.compile(rb"\w+|.")
_BEGINS_A_SELECT = {"select", "with", "values", "table", "from", "("}
#: A semicolon begins a second statement, and `SELECT ... INTO` makes a table.
_WRITES = {";", "into", "update", "delete"}


def copied(url: str, table: str | None = None, query: str | None = None) -> pa.RecordBatchReader:
    """A table, or a query's result, streamed. The first batch decides the columns' types."""
    if (table is None) == (query is None):
        raise ParameterError("A URL needs one of --table and --query.")
    if query is not None:
        _require_select(query)
    batches = _batches(url, table, query)
    first = next(batches, None)
    if first is None:
        raise InputError("The table or query has no rows.")
    return pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))


def _batches(url: str, table: str | None, query: str | None) -> Iterator[pa.RecordBatch]:
    with connected(parsed(url)) as connection, translated():
        if connection.dialect.driver == "psycopg":
            _read_own_arrays(connection)
        statement = _all_rows(connection, str(table)) if query is None else query
        result = connection.exec_driver_sql(statement, execution_options={"stream_results": True})
        names = list(result.keys())
        kinds: list[pa.DataType | None] = [None] * len(names)
        # Rows that were held for a whole batch would keep the garbage collector busy.
        fetched = iter(result.yield_per(BATCH))
        while cells := list(chain.from_iterable(islice(fetched, BATCH))):
            by_column = (cells[at :: len(names)] for at in range(len(names)))
            columns = list(map(as_column, names, by_column, kinds))
            kinds = [column.type for column in columns]
            yield pa.record_batch(columns, names)


def _read_own_arrays(connection: sqlalchemy.Connection) -> None:
    """Have arrays of citext or of an enum come as lists. The driver would give each as one text."""
    from psycopg.pq import Format

    adapters = connection.connection.driver_connection.adapters  # type: ignore[union-attr]
    as_texts = adapters.get_loader(adapters.types["text"].array_oid, Format.TEXT)
    for (array_type,) in connection.exec_driver_sql(step("remote/postgres_own_arrays").text):
        adapters.register_loader(array_type, as_texts)


def _all_rows(connection: sqlalchemy.Connection, table: str) -> str:
    """The query for a whole table."""
    if connection.dialect.name == "postgresql":
        found = find_table(lambda query: connection.exec_driver_sql(query.text).all(), table)
        return f"SELECT * FROM {found.relation}"
    quote = connection.dialect.identifier_preparer.quote
    return f"SELECT * FROM {'.'.join(map(quote, table.split('.')))}"


def _require_select(query: str) -> None:
    """Refuse a statement that could change the source, before it is sent."""
    query = query.strip().rstrip(";")
    tokens = [
        _TOKEN.match(query.encode(), start)[0].decode().lower()  # type: ignore[index]
        for start, kind in duckdb.tokenize(query)
        if kind in (duckdb.token_type.keyword, duckdb.token_type.operator)
    ]
    if not tokens or tokens[0] not in _BEGINS_A_SELECT or _WRITES.intersection(tokens):
        raise ParameterError("--query takes one SELECT statement.")


def as_column(name: str, values: Sequence[Any], kind: pa.DataType | None = None) -> pa.Array:
    """The values in the type of the earlier batches, if there were any."""
    try:
        column = pa.array(values)
    except (pa.ArrowException, OverflowError):
        column = None
    kind = kind or _lasting(pa.null() if column is None else column.type)
    if kind == pa.string() and (column is None or column.type != kind):
        return pa.array(map(label, values), kind)
    if kind == pa.list_(pa.string()) and (column is None or column.type != kind):
        return pa.array([items and list(map(label, items)) for items in values], kind)
    with suppress(pa.ArrowException):
        if column is not None and (column.type != pa.string() or kind == pa.string()):
            return column.cast(kind)  # but never from text, which would turn 007 into 7
    raise InputError(f"The column {name!r} has values of several types: CAST it in a --query.")


def _lasting(kind: pa.DataType) -> pa.DataType:
    """Text, in place of a type that says too little about the batches to come."""
    if pa.types.is_list(kind):
        return pa.list_(_lasting(kind.value_type))
    numeric = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    return kind if numeric or pa.types.is_temporal(kind) else pa.string()
