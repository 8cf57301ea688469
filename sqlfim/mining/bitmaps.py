"""The step for many dense rows under one prefix: each slot is a bitmap, with a bit for each row."""

from collections.abc import Generator
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import ranks, siblings, sum_before, sum_by
from sqlfim.mining.transposing import CHUNK, chunks_at_once, restored, transposed
from sqlfim.packing import HEAD_BITS, Array
from sqlfim.store.flow import mapped, scanned
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store

BITS_PER_BATCH = 1 << 24
CHUNKS_PER_BATCH = 1 << 12
#: So many stay in the processor's cache. Their numbers are short, so DuckDB counts in an array.
CANDIDATES_PER_QUERY = 1 << 16
#: A pair that is laid out and counted costs as much as this many bits of a bitmap.
BITS_PER_PAIR = 100
#: Giving a prefix rows of its own costs about as much as counting this many candidates.
OWN_ROWS_CANDIDATES = 3000

#: In SQL a chunk is these columns, of 128 bits each.
_WORDS = [f"word_{place}" for place in range(CHUNK // 128)]
_HUGEINT = pa.opaque(pa.binary(16), "hugeint", "DuckDB")
_ITEMS = pa.schema(dict.fromkeys(_WORDS, _HUGEINT) | {"place": pa.int64()})
_PREFIXES = pa.schema([*_ITEMS, ("prefix", pa.int64()), ("weight", pa.float64())])
_ROWS = pa.schema({"prefix": pa.int32(), "head": pa.uint64(), "weight": pa.float64()})
# Floats hold these sums exactly, and add twice as fast as integers, which check for overflow.
_SHARED = Sql(" + ".join(f"bit_count(prefixes.{w} & items.{w})::FLOAT" for w in _WORDS))
_Batches = Generator[pa.RecordBatch, None, None]


def quicker_than_pairs(level: Array, paired: Array, rows: Array) -> tuple[Array, Array]:
    """Which of the `paired` are, if items are independent; and the slots that those need."""
    counts, size = level["count"], np.maximum(rows[level["prefix"]], 1)
    occurring = counts / size * sum_before(counts, level["prefix"])
    gains = np.where(paired, occurring - ranks(level) * (size + CHUNK) / BITS_PER_PAIR, 0)
    dense = (gains > 0) & (gains[gains > 0].sum() > counts.sum())  # making them costs about that
    return dense, np.unique(level["slot"][level["slot"] <= level["slot"][dense].max(initial=0)])


def worth_own_rows(prefixes: Array, level: Array, floor: int, max_size: int) -> Array:
    """The itemsets whose prefix leads to so many candidates that it pays to shorten its bitmaps.

    Extensions are taken for independent. If they are not, a later level will show it.
    """
    many, above = siblings(level), prefixes["count"][level["prefix"]]
    share = sum_by(level["count"], level["prefix"], len(prefixes))[level["prefix"]] / many / above
    candidates, ways = np.zeros(len(level)), many
    for more in range(1, 8):
        ways = ways * (many - more) / (more + 1)
        candidates += ways * ((above * share**more >= floor) & (level["size"] + more <= max_size))
    worth: Array = (candidates > OWN_ROWS_CANDIDATES) & (many <= HEAD_BITS)
    return worth


def fit(store: Store, rows: Array, slots: int) -> bool:
    """Whether the bitmaps of each prefix's `rows` take at most an eighth of a thread's memory."""
    return bool((rows.sum() + CHUNK * np.count_nonzero(rows)) * slots <= store.memory_per_thread)


class Bitmaps:
    """Some `slots` of rows (prefix, head, weight). If any lies in a tail, every weight is 1."""

    def __init__(self, store: Store, rows: Sql, slots: Array, prefix_count: int) -> None:
        self._store, self._slots = store, np.unique(slots)
        order = Sql("ORDER BY prefix" if prefix_count > 1 else "")
        size = max(BITS_PER_BATCH // max(len(self._slots), HEAD_BITS), CHUNK)
        with store.batches(step("mining/by_prefix", rows=rows, order=order), size) as batches:
            parts = mapped(partial(transposed, slots=self._slots), batches, store.threads)
            prefixes, weights, filled, words = zip(*parts, strict=True)
        self._prefixes, self._weights = np.concatenate(prefixes), np.concatenate(weights)
        self._chunks = np.argsort(self._prefixes, kind="stable")
        self._sizes = np.bincount(self._prefixes)
        self._firsts = np.cumsum(self._sizes) - self._sizes
        self._words = np.concatenate([np.zeros((1, CHUNK // 64), np.uint64), *chain(*words)])
        #: By chunk and slot: which of the words it has. All the empty ones share the first.
        self._at = np.concatenate(filled).astype(np.intp)
        self._at *= self._at.cumsum().reshape(self._at.shape)

    def count(self, paths: Array, prefix: Array, slot: Array, floor: int) -> tuple[Array, Array]:
        """Which candidates, each a `prefix` and one more `slot`, reach `floor`; and their counts.

        A prefix is a row of `paths`: one of the prefixes of the rows, and the slots added to it.
        """
        found = []
        for first in range(0, len(slot), CANDIDATES_PER_QUERY):
            part = slice(first, first + CANDIDATES_PER_QUERY)
            low, high = prefix[part][[0, -1]]
            counted = self._count(paths[low : high + 1], prefix[part] - low, slot[part], floor)
            which, counts = (column.to_numpy().astype(np.int64) for column in counted.columns)
            found.append((which + first, counts))
        which, counts = map(np.concatenate, zip(*found, strict=True))
        return which, counts

    def _count(self, paths: Array, prefix: Array, slot: Array, floor: int) -> pa.Table:
        # The items' bitmaps that are needed take consecutive places, which DuckDB joins unhashed.
        needed = np.zeros((len(self._sizes), len(self._slots)), bool)
        needed[wanted := (paths[prefix, 0], self._slots.searchsorted(slot))] = True
        offset = needed.cumsum(axis=1)[wanted] - 1
        sizes = needed.sum(axis=1).take(self._prefixes)
        numbers = np.arange(len(slot), dtype=np.uint16)
        candidates = {"candidate": numbers, "prefix": prefix, "offset": offset}
        with (
            scanned(_PREFIXES, self._of_prefixes(paths, np.cumsum(sizes) - sizes)) as prefixes,
            scanned(_ITEMS, self._of_items(self._at[needed[self._prefixes]])) as items,
            self._store.joining_in_order(),
        ):
            return self._store.arrow(
                step(
                    "mining/count_bitmaps",
                    prefixes=prefixes,
                    candidates=pa.table(candidates),
                    items=items,
                    shared=_SHARED,
                    floor=floor,
                )
            )

    def project(self, paths: Array, level: Array) -> AbstractContextManager[pa.RecordBatchReader]:
        """The rows of the prefixes of a level, whose extensions take the head's slots in turn."""
        children, starts = np.unique(level["prefix"], return_index=True)
        slots = np.split(self._slots.searchsorted(level["slot"]), starts[1:])

        def batches() -> _Batches:
            for child, own in zip(children, slots, strict=True):
                origin, path = paths[child, 0], self._slots.searchsorted(paths[child, 1:])
                chunks = self._chunks[self._firsts[origin] :][: self._sizes[origin]]
                for start in range(0, len(chunks), many := chunks_at_once(len(own))):
                    part = chunks[start : start + many]
                    words = self._words.take(self._at[part][:, np.append(own, path)].T, axis=0)
                    held = np.bitwise_and.reduce(words[len(own) :])
                    chunk, heads = restored(words[: len(own)], held)
                    columns = [np.full(len(heads), child), heads, self._weights[part].take(chunk)]
                    yield pa.record_batch(columns, _ROWS)

        return scanned(_ROWS, batches())

    def _of_items(self, at: Array) -> _Batches:
        filled = np.flatnonzero(at)
        for start in range(0, len(filled), CHUNKS_PER_BATCH):
            places = filled[start : start + CHUNKS_PER_BATCH]
            words = _columns(self._words.take(at.take(places), axis=0))
            yield pa.record_batch([*words, places], _ITEMS)

    def _of_prefixes(self, paths: Array, first_places: Array) -> _Batches:
        """The prefixes' own bitmaps, a chunk of all at a time, to stay in the cache."""
        origins, firsts, many = np.unique(paths[:, 0], return_index=True, return_counts=True)
        paths = self._slots.searchsorted(paths[:, 1:])
        edges = np.append(0, np.cumsum(self._sizes[origins] * many))
        first_chunks = self._firsts[origins]
        for start in range(0, edges[-1], CHUNKS_PER_BATCH):
            row = np.arange(start, min(start + CHUNKS_PER_BATCH, edges[-1]))
            origin = np.searchsorted(edges, row, "right") - 1
            chunk, owner = np.divmod(row - edges.take(origin), many.take(origin))
            chunk = self._chunks.take(chunk + first_chunks.take(origin))
            owner += firsts.take(origin)
            held = self._at.take(chunk * len(self._slots) + paths.take(owner, axis=0).T)
            words = _columns(np.bitwise_and.reduce(self._words.take(held, axis=0)))
            columns = [*words, first_places.take(chunk), owner, self._weights.take(chunk)]
            yield pa.record_batch(columns, _PREFIXES)


def _columns(words: Array) -> list[pa.Array]:
    columns = np.ascontiguousarray(words.view(np.complex128).T)  # NumPy's only type of 128 bits
    return [pa.Array.from_buffers(_HUGEINT, len(words), [None, pa.py_buffer(c)]) for c in columns]
