"""Scales a dataset up without changing any support: section 5.1.3 of the VISTA thesis."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import ParameterError
from sqlfim.packing import Array
from sqlfim.store.datasets import Dataset
from sqlfim.store.flow import in_row_groups
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store

PARTITION = 10
#: The baskets that are shuffled at a time, unless one copy is more.
BATCH = 250_000


def scale(
    store: Store, source: Dataset, baskets: int, name: str, seed: int, replace: bool
) -> Dataset:
    """Whole shuffled copies of `source`, as many as it takes to reach `baskets`."""
    if source.link or not source.baskets:
        raise ParameterError(f"{source.name!r} has no baskets in this file to scale up.")
    rng = np.random.default_rng(seed)
    copies = -(-baskets // source.baskets)
    original, items = store.arrow(source.rows), store.arrow(source.item_rows)
    original = original.drop_columns("position").combine_chunks()
    at_once = max(1, BATCH // source.baskets)

    def shuffled() -> Iterator[pa.RecordBatch]:
        for done in range(0, copies, at_once):
            store.report(f"Writing copy {done + 1:,} of {copies:,}")
            order = _shuffles(source.baskets, min(at_once, copies - done), rng)
            positions = done * source.baskets + np.arange(len(order))
            yield from original.take(order).append_column("position", [positions]).to_batches()

    schema = original.schema.append(pa.field("position", pa.int64()))
    rows = pa.RecordBatchReader.from_batches(schema, in_row_groups(shuffled()))
    names, categories = store.arrow(source.name_rows), store.arrow(source.category_rows)
    settings = {"fold_case": source.folds_case, "time": source.time_column}
    with store.transaction():
        alike: dict[str, Any] = {
            "kept": source.kept,
            "has_values": source.has_values,
            "recipe": source.recipe,
        }
        dataset = Dataset.claim(store, name, replace, settings=settings, **alike)
        store.run(step("ingest/insert_baskets", table=dataset.table, rows=rows))
        for table, about in (("item_names", names), ("item_categories", categories)):
            key = dataset.dataset_id
            store.run(step("experiments/copy_about", table=Sql(table), dataset_id=key, rows=about))
        items = items.set_column(2, "count", pc.multiply(items["count"], pa.scalar(copies)))
        return dataset.grown(store, copies * source.baskets, source.longest_basket, items)


def _shuffles(size: int, copies: int, rng: np.random.Generator) -> Array:
    """For each copy, the partitions in a random order, and each one's baskets in a random order."""
    partitions = np.arange(-(-size // PARTITION), dtype=np.int32)
    outer = rng.permuted(np.tile(partitions, (copies, 1)), axis=1)
    inner = rng.random((*outer.shape, PARTITION), np.float32).argsort()
    order: Array = (outer[..., None] * PARTITION + inner).ravel()
    return order[order < size]  # the last partition may be short
