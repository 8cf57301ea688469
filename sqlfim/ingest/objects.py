"""Reads what a Python caller passes: frames, arrays, Arrow data, and lists of baskets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from sqlfim.errors import InputError
from sqlfim.ingest.labels import COLLECTIONS, as_array, as_lists
from sqlfim.ingest.options import DoubtError, ReadOptions
from sqlfim.ingest.tables import Source, from_tables, rows_per_batch
from sqlfim.packing import nested
from sqlfim.store.flow import Spool

_TITLE = "the data"


def from_python(data: Any, options: ReadOptions, database: Path | None) -> Source:
    """A data frame, an array, Arrow data, a DuckDB relation, or Python's baskets or records."""
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return _from_numpy(np.asarray(data), options)
    data = _as_arrow(data, options)
    if isinstance(data, pa.Table):
        return from_tables(_TITLE, [data], lambda: [data])
    if hasattr(data, "__arrow_c_stream__"):
        # Through the C interface, an error of the reader's own would come out as text.
        is_reader = isinstance(data, pa.RecordBatchReader)
        reader = data if is_reader else pa.RecordBatchReader.from_stream(data)
        return _replayable(map(pa.table, reader), database)
    if not isinstance(data, Iterable) or isinstance(data, bytes):
        raise InputError(f"Cannot load a {type(data).__name__}: give a path, baskets or a table.")
    rows = iter(data)
    groups = iter(lambda: list(islice(rows, rows_per_batch(1, has_lists=True))), [])
    source = _replayable((from_rows(group, options) for group in groups), database)
    return replace(source, headed=not all(name.isdigit() for name in source.names))


def _as_arrow(data: Any, options: ReadOptions) -> Any:
    """Whatever has columns, as a table. The rest stays as it is. No library is imported for it."""
    if hasattr(data, "collect_schema") and not hasattr(data, "__arrow_c_stream__"):
        return data.collect()  # a lazy frame of Polars
    if hasattr(data, "iloc"):
        if data.ndim == 1 and any(data.index.names):  # as `groupby` leaves it: the index is the id
            data = data.to_frame("items")
        return _from_pandas(data) if data.ndim == 2 else data.tolist()
    if hasattr(data, "tocsr"):
        return _from_sparse(data, options)
    if isinstance(data, np.ndarray):
        fields = data.dtype.names or ()
        return pa.table({n: _from_cells(data[n]) for n in fields}) if fields else data.tolist()
    if isinstance(data, pa.Array) or type(data).__name__ in ("ChunkedArray", "Series"):
        return pa.table({"items": pa.chunked_array([data] if isinstance(data, pa.Array) else data)})
    if isinstance(data, dict):
        if not options.named and options.layout is None:
            raise InputError("A dict may be columns or baskets: pass a table, or its values().")
        return pa.table({str(name): as_array(list(cells)) for name, cells in data.items()})
    return data


def _from_sparse(matrix: Any, options: ReadOptions) -> pa.Table:
    """SciPy's matrix, whose rows are baskets. An item is the index of a column that is above 0."""
    if matrix.ndim != 2 or options.named or options.layout not in (None, "list"):
        raise InputError(
            "A sparse matrix has a row for each basket and a column for each item, "
            "so it takes no layout and no column options."
        )
    present = (matrix > 0).tocsr()
    return pa.table({"items": nested(np.diff(present.indptr), present.indices)})


def _from_numpy(array: Any, options: ReadOptions) -> Source:
    """Options count the columns from 1, but a one-hot array's item is a column's index, from 0."""
    are_flags = array.dtype.kind in "biuf" and ((array == 0) | (array == 1)).all()
    is_onehot = options.layout == "onehot" or (are_flags and options.layout is None)
    is_onehot &= not options.named
    columns = enumerate(array.T, 0 if is_onehot else 1)
    table = pa.table({str(number): _from_cells(cells) for number, cells in columns})
    source = from_tables(_TITLE, [table], lambda: [table])
    return replace(source, headed=False, layout="onehot" if is_onehot else None)


def _from_cells(cells: Any) -> pa.Array:
    return as_array(cells.tolist()) if cells.dtype == object else pa.array(cells, from_pandas=True)


def _from_pandas(frame: Any) -> pa.Table:
    def column(series: Any) -> pa.Array:
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, TypeError, OverflowError):  # sparse, or of mixed types
            return _from_cells(np.asarray(series))

    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    # A pivot table has names such as ("Quantity", "milk").
    names = [str(name[-1] if isinstance(name, tuple) else name) for name in frame.columns]
    columns = [frame.index.get_level_values(name) for name in named]
    columns += [series for _, series in frame.items()]
    return pa.table(list(map(column, columns)), [*map(str, named), *names])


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


def _replayable(tables: Iterator[pa.Table], database: Path | None) -> Source:
    """Read to the end now, since the tables may come from the connection that will store them."""
    first, spool, places = list(islice(tables, 1)), Spool(database), []
    for table in tables:
        with pa.ipc.new_stream(sink := pa.BufferOutputStream(), table.schema) as writer:
            writer.write_table(table)
        places.append((spool.add(data := sink.getvalue()), len(data)))

    def replay() -> Iterator[pa.Table]:
        return chain(first, (pa.ipc.open_stream(spool.read(*at)).read_all() for at in places))

    return from_tables(_TITLE, first, replay)
