"""Stores chunks of baskets as a dataset, all or nothing."""

from collections.abc import Iterable
from contextlib import closing

import numpy as np
import pyarrow as pa

from sqlfim.errors import ConflictError, InputError, NotFoundError, ParameterError
from sqlfim.ingest.details import Details
from sqlfim.ingest.kept import KeptColumns
from sqlfim.ingest.labels import as_integers, one_array
from sqlfim.ingest.summary import SHOWN_BASKETS, Loaded, tally_labels
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.store.datasets import Dataset
from sqlfim.store.flow import ahead, in_row_groups, scanned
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
        "worth": pa.list_(pa.float64()),
    }
)


def existing(store: Store, name: str, append: bool, replace: bool) -> Dataset | None:
    """The dataset that has the name, if it may be appended to or replaced."""
    if append and replace:
        raise ParameterError("Choose --append or --replace, not both.")
    if not name.strip():
        raise ParameterError("A dataset's --name cannot be blank.")
    known = {dataset.name: dataset for dataset in Dataset.all(store)}
    old = known.get(name)
    if append and known and not old:
        missing = NotFoundError.among("dataset", name, known)
        raise NotFoundError(f"{missing} To start it, leave out --append.")
    if old and not (append or replace):
        raise ConflictError(
            f"There is already a dataset {name!r}: use --append, --replace or another --name."
        )
    if old and append and old.link:
        raise ConflictError(f"{name!r} is linked, so its baskets are added where they live.")
    return old


def write(
    store: Store,
    name: str,
    chunks: Iterable[pa.Table | pa.RecordBatch],
    *,
    append: bool = False,
    replace: bool = False,
    fold_case: bool = False,
    ids_repeat: bool = False,
    tally: Tally | None = None,
    details: Details | None = None,
) -> Loaded:
    """Store the chunks. They are drawn on another thread, so making them must not use `store`."""
    with store.transaction():
        old = existing(store, name, append, replace)
        old = old if append else None
        dataset = old or Dataset.claim(store, name, replace)
        labels = store.arrow(old.item_rows)["label"].to_pylist() if old else []
        packer = _Packer(store, Vocabulary(labels, fold_case), old)
        packer.insert(dataset, chunks)
        pa.default_memory_pool().release_unused()  # or it would add to the next run's peak
        vocabulary, tally = packer.vocabulary, tally or Tally()
        if not packer.total:
            causes = "".join(f" {note}." for note in tally.notes())
            raise InputError(f"The source holds no baskets, so nothing was loaded.{causes}")
        if old and packer.total == old.baskets:
            return Loaded(old, 0, [], tally)
        if old and not ids_repeat:
            refuse_known_ids(store, old)
        tally_labels(vocabulary, tally)
        dataset = dataset.update(
            store,
            kept=packer.kept.types,
            has_values=bool(packer.has_values),
            recipe=details.recipe if details else dataset.recipe,
            settings={**dataset.settings, "fold_case": fold_case},
        )
        grown = dataset.grown(store, packer.total, vocabulary.longest_basket, vocabulary.items())
        if details:
            grown = details.products.save(store, grown, vocabulary, tally)
        added, worth = packer.total - dataset.baskets, packer.worth if grown.has_values else None
        return Loaded(grown, added, packer.first_baskets, tally, worth)


class _Packer:
    """Reading, packing and inserting each have a thread, and DuckDB sees one long INSERT."""

    def __init__(self, store: Store, vocabulary: Vocabulary, old: Dataset | None) -> None:
        self.store, self.vocabulary = store, vocabulary
        self.kept = KeptColumns(old.kept if old else None)
        self.total = old.baskets if old else 0
        self.first_baskets: list[list[str]] = []
        self.has_values, self.worth = old.has_values if old else None, 0.0

    def insert(self, dataset: Dataset, chunks: Iterable[pa.Table | pa.RecordBatch]) -> None:
        threads = self.store.threads
        with closing(ahead(chunks, threads)) as read:
            packed = in_row_groups(map(self._stored, filter(len, read)))
            with scanned(_STORED, ahead(packed, threads)) as rows:
                dataset_id = dataset.dataset_id
                self.store.run(step("ingest/insert_baskets", dataset_id=dataset_id, rows=rows))

    def _stored(self, baskets: pa.Table | pa.RecordBatch) -> pa.RecordBatch:
        chunk, size = pa.table(baskets), len(baskets)
        items = one_array(chunk["items"])
        packed = self.vocabulary.pack(items, self._worth(chunk))
        head, tail, *sums = map(one_array, packed.columns)
        worth = sums[0] if sums else pa.nulls(size, pa.list_(pa.float64()))
        for basket in items[: SHOWN_BASKETS - len(self.first_baskets)]:
            codes = dict.fromkeys(self.vocabulary.encode(basket.values).tolist())
            self.first_baskets.append([self.vocabulary.labels[c] for c in codes if c >= 0])
        numbers, texts = pa.nulls(size, pa.int64()), pa.nulls(size, pa.string())
        if "basket" in chunk.schema.names:
            ids = one_array(chunk["basket"])
            plain = ids if pa.types.is_integer(ids.type) else as_integers(ids.cast(pa.string()))
            numbers, texts = (numbers, ids) if plain is None else (plain, texts)
        positions = np.arange(self.total, self.total + size)
        self.total += size
        self.store.report(f"Loading: {self.total:,} baskets")
        columns = [positions, head, tail, numbers, texts, self.kept.stored(chunk), worth]
        return pa.record_batch(columns, schema=_STORED)

    def _worth(self, chunk: pa.Table) -> pa.Array | None:
        has_values = "worth" in chunk.schema.names
        if self.has_values not in (None, has_values):
            raise ConflictError(
                f"The baskets so far have {'values' if self.has_values else 'no values'}, and "
                "these differ. A dataset has values in all of its baskets or in none: load it "
                "again, with --replace."
            )
        self.has_values = has_values
        if not has_values:
            return None
        worth = one_array(chunk["worth"])
        self.worth += worth.flatten().sum().as_py() or 0
        return worth


def refuse_known_ids(store: Store, old: Dataset) -> None:
    """Refuse an id that a basket added since `old` shares with one of its own."""
    if not store.rows(step("ingest/any_id", dataset_id=old.dataset_id)):
        return  # baskets that are only numbered cannot clash
    known = store.rows(step("ingest/known_id", dataset_id=old.dataset_id, first=old.baskets))
    if known:
        raise ConflictError(
            f"{old.name!r} already has the basket {known[0][0]!r}, so nothing was added. "
            "If these are other baskets under the same ids, use --ids-repeat."
        )
