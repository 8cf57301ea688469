"""Reads JSON: a basket or a record on each line, or one array of them.

The readers of DuckDB and Arrow infer types, and so round 2.5 after a run of integers, turn labels
into times, or refuse a type that changes. So Python reads the first lines, Arrow reads the blocks
that have just those types, and Python reads any others.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from sqlfim.errors import InputError
from sqlfim.ingest.objects import from_rows
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.tables import Source, from_tables
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.text import Text
from sqlfim.store.flow import mapped

_ARRAY_OF_ROWS = re.compile(rb"\s*\[\s*[\[{]")


def is_json(content: Text, options: ReadOptions) -> bool:
    if {".json", ".jsonl", ".ndjson"} & set(Path(content.title.lower()).suffixes):
        return True
    start = content.head.lstrip()
    if options.separator or not start.startswith((b"[", b"{")):
        return False
    try:
        return isinstance(json.loads(start.splitlines()[0]), list | dict)
    except ValueError:
        return start.splitlines()[0].strip() == b"["


def from_json(content: Text, options: ReadOptions, tally: Tally, threads: int | None) -> Source:
    one_array = _ARRAY_OF_ROWS.match(content.head)

    def rows(block: bytes) -> list[Any]:
        lines = [block] if one_array else list(filter(bytes.strip, block.splitlines()))
        try:
            found: list[Any] = json.loads(b"[" + b",".join(lines) + b"]")
        except json.JSONDecodeError as error:
            near = error.doc[max(error.pos - 30, 1) : error.pos + 30]
            raise InputError(f"{content.title} is not valid JSON near {near!r}.") from error
        return found[0] if one_array else found

    def tables(blocks: Iterable[bytes]) -> Iterator[pa.Table]:
        return (from_rows(found, options) for found in map(rows, blocks) if found)

    if one_array:
        parsed = list(tables([b"".join(content.pieces())]))
        return from_tables(content.title, parsed[:1], lambda: parsed)
    first = list(tables([content.head]))
    known = {name for table in first for name in table.column_names}

    def block_tables(block: bytes) -> Iterable[pa.Table]:
        with suppress(pa.ArrowException):
            if first and (lines := block.strip()).startswith((b"[", b"{")):
                return [_typed_as(first[0].schema, lines)]
        return list(tables([block]))

    def checked() -> Iterator[pa.Table]:
        for table in chain.from_iterable(mapped(block_tables, content.blocks(), threads)):
            if not options.item:
                tally.add("late_field", len(set(table.column_names) - known))
            yield table

    return from_tables(content.title, first, checked)


def _typed_as(schema: pa.Schema, lines: bytes) -> pa.Table:
    """The fast way, for lines with just these fields and types. Arrow is left nothing to infer."""
    import pyarrow.json as arrow

    if lines.startswith(b"["):
        lines = b'{"items":%b}' % lines.replace(b"\n", b'}\n{"items":')
    return arrow.read_json(
        pa.py_buffer(lines),
        arrow.ReadOptions(use_threads=False, block_size=len(lines) + 1),
        arrow.ParseOptions(schema, unexpected_field_behavior="error"),
    )
