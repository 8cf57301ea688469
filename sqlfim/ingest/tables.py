"""What every source looks like to the pipeline, and the sources that have typed columns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sqlfim.errors import InputError
from sqlfim.ingest.labels import (
    COLLECTIONS,
    as_array,
    as_lists,
    as_text,
    is_list,
    is_text,
    one_array,
)
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.store.flow import Spool

#: Entries in a batch: enough to hide Python's overhead, and to rank the frequent items.
BATCH = 1 << 20
#: The column in which a source that has values of its own lists them, beside each row's items.
WORTH = "\0worth"
#: Each column's first values: a label, a list, or None for a blank.
Sample = dict[str, list[Any]]


@dataclass
class Source:
    """Rows under column names. `batches(plan)` reads the columns of a plan, from the top."""

    title: str
    names: list[str]
    batches: Callable[[ReadOptions], Iterator[pa.Table]]
    first_rows: Callable[[], Sample]
    #: False where the columns are only numbered.
    headed: bool = True
    #: The options that were found in the source itself, such as its separator.
    found: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def sample(self) -> Sample:
        return self.first_rows()


def sample_rows(columns: int) -> int:
    """How many rows to judge a source by."""
    return min(max(10_000 // max(columns, 1), 30), 500)


def column_names(cells: Iterable[object]) -> list[str]:
    """Trimmed and distinct names. A column that has none is named by its position, from 1."""
    names: dict[str, None] = {}
    for position, cell in enumerate(cells, 1):
        name = str(cell).strip() or str(position)
        names[f"{name} ({position})" if name in names else name] = None
    return list(names)


def from_tables(
    title: str, start: Iterable[pa.Table], tables: Callable[[], Iterable[pa.Table]]
) -> Source:
    """A source of Arrow tables. Its `start` names the columns, which a later table may lack."""
    first = next(iter(start), pa.table({}))
    names = column_names(first.column_names)

    def batches(plan: ReadOptions) -> Iterator[pa.Table]:
        columns = plan.columns(names)
        for table in tables():
            table = table.rename_columns(column_names(table.column_names))
            held = set(table.column_names)
            for start in range(0, len(table), size := _batch_rows(table, columns)):
                part = table.slice(start, size)
                yield pa.table(
                    {n: _plain(part[n]) if n in held else pa.nulls(len(part)) for n in columns}
                )

    return Source(title, names, batches, lambda: _sample(first, names))


def from_parquet(title: str, opened: Callable[[], Any]) -> Source:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(opened())
    stored = dict(zip(column_names(file.schema_arrow.names), file.schema_arrow, strict=True))
    names = [name for name in stored if not name.startswith("__index_level_")]

    def read(columns: list[str], rows: int, coded: Sequence[str] = ()) -> Iterator[pa.Table]:
        # Text that the file holds as a dictionary stays one, and is never spelled out.
        leaves = [file.schema.column(i).path for i in range(len(file.schema))] if coded else []
        roots = {stored[name].name for name in coded}
        as_dictionary = [path for path in leaves if path.split(".list.")[0] in roots]
        reader = pq.ParquetFile(opened(), read_dictionary=as_dictionary, pre_buffer=False)
        wanted = [stored[name].name for name in columns]
        for group in range(reader.num_row_groups):
            for batch in reader.iter_batches(rows, [group], wanted, use_threads=False):
                yield pa.table([_plain(batch[name]) for name in wanted], columns)

    def batches(plan: ReadOptions) -> Iterator[pa.Table]:
        columns = plan.columns(names)
        lists = any(is_list(stored[name].type) for name in columns)
        rows = BATCH // 16 if lists else _rows_for(len(columns))
        return read(columns, rows, [name for name in columns if name not in plan.basket])

    def first_rows() -> Sample:
        first = next(read(names, sample_rows(len(names))), None)
        return _sample(first, names) if first else {name: [] for name in names}

    return Source(title, names, batches, first_rows)


def from_python(data: Any, options: ReadOptions, database: Path | None) -> Source:
    """A data frame, Arrow data, a DuckDB relation, or Python's own baskets or records."""
    title = "the data"
    if hasattr(data, "collect_schema") and not hasattr(data, "__arrow_c_stream__"):
        data = data.collect()
    if hasattr(data, "iloc"):
        if data.ndim == 1 and any(data.index.names):  # as `groupby` leaves it: the index is the id
            data = data.to_frame("items")
        data = _from_pandas(data) if data.ndim == 2 else data.tolist()
    elif isinstance(data, np.ndarray) and data.ndim == 2:
        data = pa.table(list(data.T), [str(n + 1) for n in range(data.shape[1])])
    elif isinstance(data, pa.Array) or type(data).__name__ in ("ChunkedArray", "Series"):
        data = pa.table({"items": pa.chunked_array([data] if isinstance(data, pa.Array) else data)})
    elif isinstance(data, dict):
        if not options.named and options.layout is None:
            raise InputError("A dict may be columns or baskets: pass a table, or its values().")
        data = pa.table({str(name): as_array(list(cells)) for name, cells in data.items()})

    if isinstance(data, pa.Table):
        source = from_tables(title, [data], lambda: [data])
    elif hasattr(data, "__arrow_c_stream__"):
        # Through the C interface, an error of the reader's own would come out as text.
        is_reader = isinstance(data, pa.RecordBatchReader)
        reader = data if is_reader else pa.RecordBatchReader.from_stream(data)
        source = _replayable(title, map(pa.table, reader), database)
    elif isinstance(data, Iterable) and not isinstance(data, bytes):
        rows = iter(data)
        groups = iter(lambda: list(islice(rows, BATCH // 16)), [])
        tables = (from_rows(group, options) for group in groups)
        source = _replayable(title, tables, database)
    else:
        raise InputError(f"Cannot load a {type(data).__name__}: give a path, baskets or a table.")
    source.headed = not all(name.isdigit() for name in source.names)
    return source


def from_rows(rows: list[Any], options: ReadOptions) -> pa.Table:
    """Records as a table, or baskets as a table of one column."""
    kinds = set(map(type, rows))
    if all(issubclass(kind, dict) for kind in kinds):
        names = dict.fromkeys(chain.from_iterable(rows))
        return pa.table({str(name): as_array([row.get(name) for row in rows]) for name in names})
    if not all(issubclass(kind, COLLECTIONS) for kind in kinds):
        rows = [_basket(row) for row in rows]
    if options.layout in ("long", "onehot", "categorical") or options.basket:
        return from_rows([dict(enumerate(row, 1)) for row in rows], options)
    if options.layout is None and all(_is_id_and_item(row) for row in rows):
        raise DoubtError(
            "Each row is a number and a label, as in a list of orders and their items.",
            {"basket": 1, "item": 2},
            {"layout": "lines"},
        )
    if options.layout is None and _are_flag_rows(rows):
        raise DoubtError(
            "The rows hold only flags, and have no header to name their items.",
            {"layout": "onehot"},
            {"layout": "lines"},
        )
    return pa.table({"items": as_lists(rows)})


def _are_flag_rows(rows: list[Any]) -> bool:
    """Rows of one length, all of 0 and 1, of which some would repeat an item."""
    flags = all(
        len(row) == len(rows[0]) and all(np.isscalar(c) and c in (0, 1) for c in row)
        for row in rows
    )
    return flags and any(len(set(row)) < len(row) for row in rows)


def _basket(row: Any) -> list[Any]:
    if row is None or (isinstance(row, float) and row != row):
        return []
    if isinstance(row, str | bytes | dict) or not isinstance(row, Iterable):
        raise InputError(f"A basket is a list of items, not {row!r:.60}.")
    return list(row)


def _is_id_and_item(row: Any) -> bool:
    return isinstance(row, tuple) and list(map(type, row)) == [int, str]


def _from_pandas(frame: Any) -> pa.Table:
    def column(series: Any) -> pa.Array:
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError):  # sparse, or of mixed types
            cells = np.asarray(series)
            return as_array(cells.tolist()) if cells.dtype == object else pa.array(cells)

    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    # A pivot table has names such as ("Quantity", "milk").
    names = [str(name[-1] if isinstance(name, tuple) else name) for name in frame.columns]
    columns = [frame.index.get_level_values(name) for name in named]
    columns += [series for _, series in frame.items()]
    return pa.table(list(map(column, columns)), [*map(str, named), *names])


def _replayable(title: str, tables: Iterator[pa.Table], database: Path | None) -> Source:
    """Read to the end now, since the tables may come from the connection that will store them."""
    first, spool, places = list(islice(tables, 1)), Spool(database), []
    for table in tables:
        with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as writer:
            writer.write_table(table)
        places.append((spool.add(data := sink.getvalue()), len(data)))

    def replay() -> Iterator[pa.Table]:
        return chain(first, (pa.ipc.open_stream(spool.read(*at)).read_all() for at in places))

    return from_tables(title, first, replay)


def _plain(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One array, in the one type that stands for each family of text and list types."""

    def plain(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_dictionary(kind):
            return pa.dictionary(pa.int32(), plain(kind.value_type))
        if is_list(kind):
            return pa.list_(plain(kind.value_type))
        return pa.string() if is_text(kind) else kind

    kind = plain(column.type)
    return one_array(column if kind == column.type else column.cast(kind))


def _batch_rows(table: pa.Table, columns: list[str]) -> int:
    return BATCH // 16 if any(map(is_list, table.schema.types)) else _rows_for(len(columns))


def _rows_for(columns: int) -> int:
    return min(max(4 * BATCH // max(columns, 1), 1024), BATCH)


def _sample(table: pa.Table, names: list[str]) -> Sample:
    columns = map(_plain, table.slice(0, sample_rows(len(names))).columns)
    return {
        name: [[]] * len(column) if is_list(column.type) else as_text(column).to_pylist()
        for name, column in zip(names, columns, strict=True)
    }
