"""Stores chunks of baskets as a dataset, all or nothing."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from sqlfim.errors import ConflictError, InputError, NotFoundError, ParameterError
from sqlfim.ingest.details import Details
from sqlfim.ingest.kept import KeptColumns, typed_as
from sqlfim.ingest.labels import as_integers, as_labels, hashable, one_array
from sqlfim.ingest.summary import SHOWN_BASKETS, Loaded, tally_labels
from sqlfim.ingest.tally import Tally
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.store.datasets import Dataset
from sqlfim.store.flow import Spool, ahead, in_row_groups, scanned
from sqlfim.store.steps import step
from sqlfim.store.store import Store

#: An append of fewer chunks than this looks up its own labels, and does not read the dataset's.
SMALL_APPEND_CHUNKS = 8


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
    time: str | None = None,
    tally: Tally | None = None,
    details: Details | None = None,
) -> Loaded:
    """Store the chunks. They are drawn on another thread, so making them must not use `store`.

    `time` names a kept column that is sure to hold times in every chunk.
    """
    tally = tally or Tally()
    with store.transaction():
        old = existing(store, name, append, replace)
        old = old if append else None
        with closing(ahead(chunks, store.threads)) as read:
            tables = map(pa.table, filter(len, read))
            start = list(islice(tables, SMALL_APPEND_CHUNKS if old else 0))
            vocabulary = _vocabulary(store, old, start, fold_case)
            packer = _Packer(store, vocabulary, old, time)
            batches = packer.batches(chain(start, tables), tally)
            first = next(batches, None)
            if first is None:
                return _nothing_added(old, tally)
            if old:
                dataset = old.retyped(store, packer.kept_types)
            else:
                has_text_ids = first["id_text"].null_count < len(first)
                dataset = Dataset.claim(store, name, replace, has_text_ids, kept=packer.kept_types)
            _insert(store, dataset, first.schema, chain([first], batches))
        pa.default_memory_pool().release_unused()  # or it would add to the next run's peak
        if old and not ids_repeat:
            refuse_known_ids(store, old)
        tally_labels(vocabulary, tally)
        dataset = dataset.grown(
            store,
            dataset.baskets + packer.added,
            vocabulary.longest_basket,
            vocabulary.items(),
            has_values=packer.worth is not None,
            recipe=details.recipe if details else dataset.recipe,
            settings={**dataset.settings, "fold_case": fold_case},
        )
        if details:
            dataset = details.products.save(store, dataset, vocabulary, tally)
        return Loaded(dataset, packer.added, packer.first_baskets, tally, packer.worth)


def refuse_known_ids(store: Store, old: Dataset) -> None:
    """Refuse an id that a basket added since `old` shares with one of its own."""
    if not store.rows(step("ingest/any_id", table=old.table)):
        return  # baskets that are only numbered cannot clash
    if known := store.rows(step("ingest/known_id", table=old.table, first=old.next_position)):
        raise ConflictError(
            f"{old.name!r} already has the basket {known[0][0]!r}, so nothing was added. "
            "If these are other baskets under the same ids, use --ids-repeat."
        )


def _vocabulary(
    store: Store, old: Dataset | None, start: list[pa.Table], fold_case: bool
) -> Vocabulary:
    """The items so far. If the chunks at the `start` are all, only those that they may hold."""
    if old is None:
        return Vocabulary((), fold_case)
    if len(start) == SMALL_APPEND_CHUNKS:
        return Vocabulary(store.arrow(old.item_rows)["label"].to_pylist(), fold_case)
    entries = (hashable(one_array(chunk["items"]).flatten()) for chunk in start)
    # An entry that is itself a list is refused later, as it is packed.
    met = (
        as_labels(each.unique()).drop_null()
        for each in entries
        if not pa.types.is_nested(each.type)
    )
    folded = {text.casefold() for labels in met for text in labels.to_pylist()}
    texts = pa.table({"text": pa.array(folded, pa.string())})
    known = store.rows(step("ingest/items_like", dataset_id=old.dataset_id, texts=texts))
    size = store.value(step("ingest/count_codes", dataset_id=old.dataset_id))
    return Vocabulary.partial(size, dict(known), fold_case)


def _nothing_added(old: Dataset | None, tally: Tally) -> Loaded:
    if old:
        return Loaded(old, 0, [], tally)
    causes = "".join(f" {note}." for note in tally.notes())
    raise InputError(f"The source holds no baskets, so nothing was loaded.{causes}")


def _insert(
    store: Store, dataset: Dataset, schema: pa.Schema, batches: Iterable[pa.RecordBatch]
) -> None:
    """Reading, packing and inserting each have a thread, and DuckDB sees one long INSERT."""
    with scanned(schema, ahead(in_row_groups(batches), store.threads)) as rows:
        store.run(step("ingest/insert_baskets", table=dataset.table, rows=rows))


class _Packer:
    """Turns chunks into rows of a dataset's table, and keeps the totals of what it has packed."""

    def __init__(
        self, store: Store, vocabulary: Vocabulary, old: Dataset | None, time: str | None
    ) -> None:
        self._store, self._kept = store, KeptColumns(old, time)
        self._first_position = old.next_position if old else 0
        self._has_values = old.has_values if old else None
        self.vocabulary = vocabulary
        self.added = 0
        self.first_baskets: list[list[str]] = []
        #: What the baskets are worth in all, if they have values.
        self.worth: float | None = None
        #: Known once the first batch has come.
        self.kept_types: dict[str, str] = {}

    def batches(
        self, chunks: Iterable[pa.Table], tally: Tally
    ) -> Generator[pa.RecordBatch, None, None]:
        """The rows. They wait for as long as a later value may change a kept column's type."""
        packed = map(self._packed, chunks)
        start = list(islice(packed, 1))
        if not start or "kept" not in start[0].schema.names:
            yield from chain(start, packed)
            return
        waiting = _set_aside(chain(start, self._while_unsettled(packed)), Spool(self._store.path))
        self.kept_types = self._kept.types(self._store, tally)
        for batch in chain(waiting, packed):
            kept = typed_as(self.kept_types, batch["kept"])
            yield batch.drop_columns("kept").append_column("kept", kept)

    def _while_unsettled(self, packed: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        while not self._kept.are_settled and (batch := next(packed, None)) is not None:
            yield batch

    def _packed(self, chunk: pa.Table) -> pa.RecordBatch:
        items = one_array(chunk["items"])
        packed = self.vocabulary.pack(items, self._values(chunk))
        for basket in items[: SHOWN_BASKETS - len(self.first_baskets)]:
            codes = dict.fromkeys(self.vocabulary.encode(basket.values).tolist())
            self.first_baskets.append([self.vocabulary.labels[c] for c in codes if c >= 0])
        first = self._first_position + self.added
        self.added += len(chunk)
        self._store.report(f"Loading: {self.added:,} baskets")
        columns = {name: one_array(packed[name]) for name in packed.column_names}
        columns |= {"position": np.arange(first, first + len(chunk)), **_ids(chunk)}
        if (kept := self._kept.take(chunk)) is not None:
            columns["kept"] = kept
        return pa.record_batch(columns)

    def _values(self, chunk: pa.Table) -> pa.Array | None:
        has_values = "worth" in chunk.schema.names
        if self._has_values not in (None, has_values):
            raise ConflictError(
                f"The baskets so far have {'values' if self._has_values else 'no values'}, and "
                "these differ. A dataset has values in all of its baskets or in none: load it "
                "again, with --replace."
            )
        self._has_values = has_values
        if not has_values:
            return None
        worth = one_array(chunk["worth"])
        self.worth = (self.worth or 0.0) + (worth.flatten().sum().as_py() or 0.0)
        return worth


def _ids(chunk: pa.Table) -> dict[str, pa.Array]:
    """The source's ids: as numbers if all of the chunk's are plain integers, or else as text."""
    numbers, texts = pa.nulls(len(chunk), pa.int64()), pa.nulls(len(chunk), pa.string())
    if "basket" in chunk.schema.names:
        ids = one_array(chunk["basket"])
        plain = ids if pa.types.is_integer(ids.type) else as_integers(ids.cast(pa.string()))
        numbers, texts = (numbers, ids) if plain is None else (plain, texts)
    return {"id_number": numbers.cast(pa.int64()), "id_text": texts.cast(pa.string())}


def _set_aside(batches: Iterable[pa.RecordBatch], spool: Spool) -> Iterator[pa.RecordBatch]:
    """Draw all of the batches now, and give them back one at a time."""
    places = []
    for batch in batches:
        with pa.ipc.new_stream(sink := pa.BufferOutputStream(), batch.schema) as writer:
            writer.write_batch(batch)
        places.append((spool.add(data := sink.getvalue()), len(data)))
    return (pa.ipc.open_stream(spool.read(*place)).read_next_batch() for place in places)
