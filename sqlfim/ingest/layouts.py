"""Each layout's way from a row's cells to its items."""

import ast
import json
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import InputError
from sqlfim.ingest import dialect, names
from sqlfim.ingest.labels import COLLECTIONS, as_lists, as_text, is_list, one_array
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.tables import Source
from sqlfim.ingest.tally import Tally
from sqlfim.packing import Array, nested
from sqlfim.store.steps import identifier


def items_of(source: Source, plan: ReadOptions, tally: Tally) -> Callable[[pa.Table], pa.Array]:
    """What turns the item columns of a batch into a list of labels a row, or in `long` a label."""
    if plan.layout == "onehot":
        return lambda cells: _present(cells, tally)
    if plan.layout == "list":
        if len(plan.item) != 1:
            raise InputError("--layout list takes one --item: the column that holds the lists.")
        return _list_reader(source, plan)
    if plan.layout == "long" and len(plan.item) == 1:
        return lambda cells: one_array(cells.column(0))
    return lambda cells: _cells(cells, named=plan.layout != "lines")


def _cells(table: pa.Table, named: bool) -> pa.Array:
    """Every cell of a row: as it stands, or as `column=value`."""
    if table.num_columns == 1 and is_list(table.column(0).type):
        return _lists(one_array(table.column(0)))
    codes = np.empty((table.num_columns, len(table)), np.int32)
    labels: list[str] = []
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if pa.types.is_nested(column.type):
            raise InputError(f"Column {name!r} holds {column.type}: --ignore it.")
        coded = one_array(column).dictionary_encode()
        values = [*as_text(coded.dictionary).to_pylist(), None]
        codes[place] = coded.indices.fill_null(len(values) - 1).to_numpy() + len(labels)
        labels += [(f"{name}={value}" if named else value) if value else "" for value in values]
    items = pa.DictionaryArray.from_arrays(codes.T.ravel(), pa.array(labels, pa.string()))
    return nested(np.full(len(table), table.num_columns), items)


def _present(table: pa.Table, tally: Tally) -> pa.Array:
    """The names of the columns in which a row says yes, or has a quantity."""
    present = np.empty((table.num_columns, len(table)), bool)
    worded = []
    for place, column in enumerate(table.columns):
        if column.type == pa.bool_():
            present[place] = column.fill_null(False).to_numpy()
        elif pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            amounts = column.to_numpy()
            present[place] = amounts > 0
            tally.add("negative", np.count_nonzero(amounts < 0))
        else:
            worded.append(place)
    if worded:
        present[worded] = _say_yes(table.select(worded), tally)
    by_row = np.ascontiguousarray(present.T)
    places = (np.flatnonzero(by_row) % table.num_columns).astype(np.int32)
    items = pa.DictionaryArray.from_arrays(places, table.column_names, safe=False)
    return nested(np.count_nonzero(by_row, axis=1), items)


def _say_yes(table: pa.Table, tally: Tally) -> Array:
    # All the columns as one, since there may be thousands with only a few words among them.
    columns = [one_array(c) if c.type == pa.string() else as_text(c) for c in table.columns]
    coded = pa.concat_arrays(columns).dictionary_encode(null_encoding="encode")
    words, cells = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    amounts = [names.quantity(word) for word in words]
    if None in amounts:
        odd = amounts.index(None)
        name = table.column_names[int(np.argmax(cells == odd)) // len(table)]
        raise InputError(
            f"Column {name!r} holds {words[odd]!r:.60}, which is no quantity, yes or no. "
            "Mend it, --ignore the column, or use --layout categorical."
        )
    signs = np.sign(np.array(amounts)).astype(np.int8).take(cells)
    tally.add("negative", np.count_nonzero(signs < 0))
    says: Array = signs > 0
    return says.reshape(table.num_columns, len(table))


def _list_reader(source: Source, plan: ReadOptions) -> Callable[[pa.Table], pa.Array]:
    first = [cell for cell in source.sample[plan.item[0]] if isinstance(cell, str)]
    separator = plan.list_separator or _list_separator(first)
    for cell in filter(None, source.sample[plan.item[0]]):
        if isinstance(cell, list) or cell.replace(" ", "").startswith("[{"):
            head, *_ = cell if isinstance(cell, list) else _literal(cell, separator)
            if isinstance(head, dict) and head:
                raise _holds_records(source, plan, head)

    def read(table: pa.Table) -> pa.Array:
        column = one_array(table.column(0))
        if is_list(column.type):
            return _lists(column)
        cells = as_text(column).fill_null("")
        if pc.any(pc.match_substring_regex(cells, r'(?s)^(\[.*\]|\{.*\})$|"')).as_py():
            return as_lists([_literal(cell, separator) for cell in cells.to_pylist()])
        return pc.split_pattern(cells, separator)

    return read


def _holds_records(source: Source, plan: ReadOptions, record: dict[str, Any]) -> InputError:
    """The refusal of a list of records, with the query that takes one field of each."""
    by_name = (key for key in record if names.is_item(key) or key.lower() == "name")
    by_type = (key for key, value in record.items() if isinstance(value, str))
    field = next(by_name, next(by_type, next(iter(record))))
    column, path = identifier(plan.item[0]).text, _quoted(f"$[*].{json.dumps(field)}")
    columns = [identifier(name).text for name in (*plan.basket, *plan.kept)]
    columns.append(f"json_extract_string({column}::JSON, {path}) AS items")
    table = _quoted(source.title) if Path(source.title).is_file() else "your_table"
    query = f"SELECT {', '.join(columns)} FROM {table}"
    return InputError(
        f"Column {plan.item[0]!r} holds lists of records, with the fields "
        f"{names.listed(list(record))}. To take {field!r} for the item, load this in place of "
        f"the source and its --item:\n  --query {shlex.quote(query)}"
    )


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _list_separator(cells: list[str]) -> str:
    uses = {mark: sum(mark in cell for cell in cells) for mark in dialect.SEPARATORS + "\n"}
    if not any(uses.values()) and cells and "".join("".join(cells).split()).isdecimal():
        return " "
    return max(uses, key=uses.__getitem__)


def _literal(cell: str, separator: str) -> list[object]:
    """A list as JSON, Python, DuckDB or PostgreSQL writes it, or with no brackets."""
    if cell[:1] + cell[-1:] in ("[]", "{}"):
        # NumPy prints no commas, and Python would read its strings as one.
        for parse in (json.loads, lambda text: ast.literal_eval(text.replace("' '", "', '"))):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError):
                if isinstance(found := parse(cell), COLLECTIONS):
                    return list(found)
        cell = cell[1:-1]
    if '"' not in cell or len(separator) > 1 or separator == "\n":
        return list(cell.split(separator))
    return [item for row, _ in dialect.records(cell, separator) for item in row]


def _lists(lists: pa.Array) -> pa.Array:
    """With an empty list for a missing one."""
    if not lists.null_count:
        return lists
    return nested(pc.list_value_length(lists).fill_null(0).to_numpy(), lists.flatten())
