"""Stores chunks of baskets as a dataset, all or nothing."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sqlfim.errors import ConflictError
from sqlfim.ingest.flow import ahead
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import step
from sqlfim.store.store import Store

_STORED = pa.schema(
    {
        "position": pa.int64(),
        "head": pa.uint64(),
        "tail": pa.list_(pa.int32()),
        "id_number": pa.int64(),
        "id_text": pa.string(),
        "kept": pa.list_(pa.string()),
    }
)


@dataclass(frozen=True)
class Loaded:
    """What a load did."""

    dataset: Dataset

    @property
    def name(self) -> str:
        return self.dataset.name

    @property
    def baskets(self) -> int:
        return self.dataset.baskets

    @property
    def items(self) -> int:
        return self.dataset.items


def write(
    store: Store,
    name: str,
    chunks: Iterable[pa.Table | pa.RecordBatch],
    *,
    append: bool = False,
    replace: bool = False,
) -> Loaded:
    """Store the chunks. They are drawn on another thread, so making them must not use `store`."""
    with store.transaction():
        old = Dataset.all(store, name=name)
        if old and replace:
            old.pop().drop(store)
        if old and not append:
            raise ConflictError(f"There is already a dataset {name!r}: use --append or --replace.")
        dataset = old[0] if old else Dataset.create(store, name=name)
        vocabulary = Vocabulary(store.arrow(dataset.item_rows)["label"].to_pylist())
        total = dataset.baskets
        failures: list[BaseException] = []

        def stored() -> Iterator[pa.RecordBatch]:
            nonlocal total
            try:
                for chunk in ahead(chunks, store.threads):
                    packed, size = vocabulary.pack(chunk["items"]), len(chunk)
                    ids = chunk["basket"] if "basket" in chunk.column_names else pa.nulls(size)
                    number = pa.types.is_integer(ids.type)
                    columns = [np.arange(total, total + size), *packed.columns]
                    columns += [ids, pa.nulls(size)] if number else [pa.nulls(size), ids]
                    yield from pa.table([*columns, pa.nulls(size)], schema=_STORED).to_batches()
                    total += size
            except BaseException as error:
                failures.append(error)

        with closing(ahead(stored(), store.threads)) as batches:
            rows = pa.RecordBatchReader.from_batches(_STORED, batches)
            store.run(step("ingest/insert_baskets", dataset_id=dataset.dataset_id, rows=rows))
        if failures:
            raise failures[0]
        return Loaded(dataset.grown(store, total, vocabulary.longest_basket, vocabulary.items()))
