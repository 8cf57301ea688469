"""The rows of any SQLAlchemy database as Arrow batches, for `load` to copy."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import sqlalchemy

from sqlfim.errors import InputError, ParameterError
from sqlfim.ingest.labels import label
from sqlfim.remote.urls import connected, parsed, translated

BATCH = 100_000


def copied(url: str, table: str | None = None, query: str | None = None) -> pa.RecordBatchReader:
    """A table, or a query's result, streamed. The first batch decides the columns' types."""
    if (table is None) == (query is None):
        raise ParameterError("A URL needs one of --table and --query.")
    batches = _batches(url, table, query)
    first = next(batches, None)
    if first is None:
        raise InputError("The table or query has no rows.")
    return pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))


def _batches(url: str, table: str | None, query: str | None) -> Iterator[pa.RecordBatch]:
    with connected(parsed(url)) as connection, translated():
        connection.execution_options(stream_results=True)
        if query is None:
            schema, _, name = str(table).rpartition(".")
            rows = sqlalchemy.table(name, schema=schema or None)
            result = connection.execute(sqlalchemy.select(sqlalchemy.text("*")).select_from(rows))
        else:
            result = connection.exec_driver_sql(query)
        if not result.returns_rows:
            raise ParameterError("--query must be a SELECT.")
        names = list(result.keys())
        kinds: list[pa.DataType | None] = [None] * len(names)
        # Rows that were held for a whole batch would keep the garbage collector busy.
        fetched = iter(result.yield_per(BATCH))
        while cells := list(chain.from_iterable(islice(fetched, BATCH))):
            by_column = (cells[at :: len(names)] for at in range(len(names)))
            columns = list(map(_column, names, by_column, kinds))
            kinds = [column.type for column in columns]
            yield pa.record_batch(columns, names)


def _column(name: str, values: Sequence[Any], kind: pa.DataType | None) -> pa.Array:
    """The values in the type of the earlier batches, if there were any."""
    try:
        column = pa.array(values)
    except (pa.ArrowException, OverflowError):
        column = None
    kind = kind or _lasting(pa.null() if column is None else column.type)
    if kind == pa.string() and (column is None or column.type != kind):
        return pa.array(map(label, values), kind)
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
