"""What every source looks like to the pipeline, and the sources that have typed columns."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError
from sqlfim.ingest.labels import as_text, is_list, is_text, one_array
from sqlfim.ingest.options import ReadOptions
from sqlfim.packing import nested

#: Entries in a batch: enough to hide Python's overhead, and to rank the frequent items.
BATCH = 1 << 20
#: A batch has fewer rows if it has more columns than this, but enough to hide their overhead.
_FREE_COLUMNS, _FEWEST_BATCH_ROWS = 4, 1024
#: A row that holds a list is taken for this many entries.
ENTRIES_IN_A_LIST = 16
#: A source is judged by about this many cells, in no fewer and no more rows than these.
_SAMPLE_CELLS, _FEWEST_SAMPLE_ROWS, MOST_SAMPLE_ROWS = 10_000, 30, 500
#: Lists are sampled only to be shown, so just this many are, and this many items of each.
_SAMPLE_LISTS = 8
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
    #: Whether many rows of a text have more fields than its header, or than the other rows.
    is_ragged: bool = False
    #: The layout that its format declares, and the columns that it declares to be no items.
    layout: str | None = None
    aside: Sequence[str] = ()

    @cached_property
    def sample(self) -> Sample:
        return self.first_rows()


def sample_rows(columns: int) -> int:
    """How many rows to judge a source by."""
    return min(max(_SAMPLE_CELLS // max(columns, 1), _FEWEST_SAMPLE_ROWS), MOST_SAMPLE_ROWS)


def rows_per_batch(columns: int, has_lists: bool = False) -> int:
    if has_lists:
        return BATCH // ENTRIES_IN_A_LIST
    return min(max(_FREE_COLUMNS * BATCH // max(columns, 1), _FEWEST_BATCH_ROWS), BATCH)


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
            size = rows_per_batch(len(columns), any(map(is_list, table.schema.types)))
            for start in range(0, len(table), size):
                part = table.slice(start, size)
                yield pa.table(
                    {n: _plain(part, n) if n in held else pa.nulls(len(part)) for n in columns}
                )

    return Source(title, names, batches, lambda: _sample(first.rename_columns(names)))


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
        reader = pq.ParquetFile(
            opened(),
            read_dictionary=as_dictionary,
            pre_buffer=False,
            coerce_int96_timestamp_unit="us",  # nanoseconds would wrap around after the year 2262
        )
        wanted = [stored[name].name for name in columns]
        for group in range(reader.num_row_groups):
            for batch in reader.iter_batches(rows, [group], wanted, use_threads=False):
                yield pa.table([_plain(batch, name) for name in wanted], columns)

    def batches(plan: ReadOptions) -> Iterator[pa.Table]:
        columns = plan.columns(names)
        rows = rows_per_batch(len(columns), any(is_list(stored[name].type) for name in columns))
        return read(columns, rows, [name for name in columns if name not in plan.basket])

    def first_rows() -> Sample:
        first = next(read(names, sample_rows(len(names))), None)
        return _sample(first) if first else {name: [] for name in names}

    return Source(title, names, batches, first_rows)


def _plain(table: pa.Table | pa.RecordBatch, name: str) -> pa.Array:
    """A column as one array, in the one type that stands for each family of text and list types."""

    def plain(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_dictionary(kind):
            return pa.dictionary(pa.int32(), plain(kind.value_type))
        if is_list(kind):
            return pa.list_(plain(kind.value_type))
        return pa.string() if is_text(kind) else kind

    column = table[name]
    if (spelled := _as_pandas_prints(column, table.schema.field(name))) is not None:
        return spelled
    if pa.types.is_list_view(column.type) or pa.types.is_large_list_view(column.type):
        views = one_array(column)  # their lists may overlap, or stand in any order
        column = nested(pc.list_value_length(views).fill_null(0).to_numpy(), views.flatten())
    kind = plain(column.type)
    return one_array(column if kind == column.type else column.cast(kind))


def _as_pandas_prints(column: pa.Array | pa.ChunkedArray, stored: pa.Field) -> pa.Array | None:
    """Periods and intervals as text, such as 2024-01 and (0, 5]. Arrow has only their numbers."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    extension = (stored.metadata or {}).get(b"ARROW:extension:name", b"").decode()
    if getattr(kind, "extension_name", extension) not in ("pandas.period", "pandas.interval"):
        return None
    try:
        import pandas as pd
    except ImportError:
        raise InputError(f"Column {stored.name!r} is of a type that needs pandas.") from None
    column = one_array(column)
    column = column.dictionary.take(column.indices) if kind != column.type else column
    if isinstance(kind, pa.ExtensionType):
        column, settings = column.storage, kind.__arrow_ext_serialize__()
    else:
        settings = stored.metadata[b"ARROW:extension:metadata"]
    settings = json.loads(settings)
    if "freq" in settings:
        periods = pd.PeriodIndex.from_ordinals(column.fill_null(0), freq=settings["freq"])
        text = pa.array(periods.astype(str), pa.string())
    else:
        ends = (column.field(end).to_pandas() for end in ("left", "right"))
        text = pa.array(pd.IntervalIndex.from_arrays(*ends, settings["closed"]).astype(str))
    return pc.if_else(column.is_valid(), one_array(text).cast(pa.string()), None)


def _sample(table: pa.Table) -> Sample:
    def cells(column: pa.Array) -> list[Any]:
        if not is_list(column.type):
            return list(as_text(column).to_pylist())
        shown = (row.values for row in column[:_SAMPLE_LISTS])
        lists: list[Any] = [items[:_SAMPLE_LISTS].to_pylist() if items else [] for items in shown]
        return lists + [[]] * (len(column) - len(lists))

    first = table.slice(0, sample_rows(table.num_columns))
    return {name: cells(_plain(first, name)) for name in first.column_names}
