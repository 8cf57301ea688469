"""The one pipeline from a source to chunks of whole baskets."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sqlfim.ingest.options import ReadOptions
from sqlfim.store.store import Store


def read(store: Store, source: Any, options: ReadOptions) -> Iterator[pa.Table]:
    if isinstance(source, str | Path) and not str(source).endswith(".parquet"):
        lines = pa.input_stream(str(source)).read().decode().splitlines()
        text = pa.array([line for line in lines if line.strip()])
        comma = ".csv" in str(source)
        split = pc.split_pattern(text, ",") if comma else pc.ascii_split_whitespace(text)
        yield pa.table({"items": split})
    elif isinstance(source, list):
        yield pa.table({"items": pa.array([list(basket) for basket in source])})
    else:
        table = pq.read_table(source) if isinstance(source, str | Path) else pa.table(source)
        item = options.item[0] if options.item else table.column_names[-1]
        if pa.types.is_nested(table[item].type):
            yield pa.table({"items": table[item]})
            return
        basket = options.basket[0] if options.basket else table.column_names[0]
        grouped = table.group_by(basket, use_threads=False).aggregate([(item, "list")])
        yield pa.table({"items": grouped[f"{item}_list"], "basket": grouped[basket]})
