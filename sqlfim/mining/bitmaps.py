"""The step for many dense rows under one prefix: each slot is a bitmap, with a bit for each row.

A bitmap is cut into chunks. A row goes into one chunk for each binary digit of its weight, so that
all the rows of a chunk weigh the same.
"""

from collections.abc import Generator
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import ranks, sum_before
from sqlfim.packing import HEAD_BITS, Array, by_byte, flat, spans
from sqlfim.store.flow import mapped, scanned
from sqlfim.store.steps import Sql, number, step
from sqlfim.store.store import Store

BITS_PER_BATCH = 1 << 24
#: Bits are set as bytes first, and so many stay in the processor's cache.
BITS_AT_ONCE = 1 << 21
CHUNKS_PER_BATCH = 1 << 12
#: A pair that is laid out and counted costs as much as this many bits of a bitmap.
BITS_PER_PAIR = 100

#: In SQL a chunk is these columns, of 128 bits each.
_WORDS = [f"word_{place}" for place in range(8)]
_CHUNK = 128 * len(_WORDS)
_HUGEINT = pa.opaque(pa.binary(16), "hugeint", "DuckDB")
_ITEMS = pa.schema(dict.fromkeys(_WORDS, _HUGEINT) | {"place": pa.int64()})
_PREFIXES = pa.schema([*_ITEMS, ("prefix", pa.int64()), ("weight", pa.float64())])
# Floats hold these sums exactly, and add twice as fast as integers, which check for overflow.
_SHARED = Sql(" + ".join(f"bit_count(prefixes.{w} & items.{w})::FLOAT" for w in _WORDS))
_Batches = Generator[pa.RecordBatch, None, None]


def quicker_than_pairs(level: Array, paired: Array, rows: Array) -> tuple[Array, Array]:
    """Which of the `paired` are, if items are independent; and the slots that those need."""
    counts, size = level["count"], np.maximum(rows[level["prefix"]], 1)
    occurring = counts / size * sum_before(counts, level["prefix"])
    gains = np.where(paired, occurring - ranks(level) * (size + _CHUNK) / BITS_PER_PAIR, 0)
    dense = (gains > 0) & (gains[gains > 0].sum() > counts.sum())  # making them costs about that
    return dense, np.unique(level["slot"][level["slot"] <= level["slot"][dense].max(initial=0)])


def fit(store: Store, rows: Array, slots: int) -> bool:
    """Whether the bitmaps of each prefix's `rows` take at most an eighth of a thread's memory."""
    return bool((rows.sum() + _CHUNK * np.count_nonzero(rows)) * slots <= store.memory_per_thread)


class Bitmaps:
    """Some `slots` of rows (prefix, head, weight). If any lies in a tail, every weight is 1."""

    def __init__(self, store: Store, rows: Sql, slots: Array, prefix_count: int) -> None:
        self._store, self._slots = store, np.unique(slots)
        order = Sql("ORDER BY prefix" if prefix_count > 1 else "")
        size = max(BITS_PER_BATCH // max(len(self._slots), HEAD_BITS), _CHUNK)
        with store.batches(step("mining/by_prefix", rows=rows, order=order), size) as batches:
            parts = mapped(partial(_transposed, slots=self._slots), batches, store.threads)
            prefixes, weights, filled, words = zip(*parts, strict=True)
        self._prefixes, self._weights = np.concatenate(prefixes), np.concatenate(weights)
        self._chunks = np.argsort(self._prefixes, kind="stable")
        self._sizes = np.bincount(self._prefixes)
        self._words = np.concatenate([np.zeros((1, _CHUNK // 64), np.uint64), *chain(*words)])
        #: By chunk and slot: which of the words it has. All the empty ones share the first.
        self._at = np.concatenate(filled).astype(np.intp)
        self._at *= self._at.cumsum().reshape(self._at.shape)

    def count(self, paths: Array, prefix: Array, slot: Array, floor: int) -> tuple[Array, Array]:
        """Which candidates, each a `prefix` and one more `slot`, reach `floor`; and their counts.

        A prefix is a row of `paths`: one of the prefixes of the rows, and the slots added to it.
        """
        # The items' bitmaps that are needed take consecutive places, which DuckDB joins unhashed.
        needed = np.zeros((len(self._sizes), len(self._slots)), bool)
        needed[wanted := (paths[prefix, 0], self._slots.searchsorted(slot))] = True
        offset = needed.cumsum(axis=1)[wanted] - 1
        sizes = needed.sum(axis=1).take(self._prefixes)
        with (
            scanned(_PREFIXES, self._of_prefixes(paths, np.cumsum(sizes) - sizes)) as prefixes,
            scanned(_ITEMS, self._of_items(self._at[needed[self._prefixes]])) as items,
            self._store.joining_in_order(),
        ):
            candidates = {"candidate": np.arange(len(slot)), "prefix": prefix, "offset": offset}
            counted = self._store.arrow(
                step(
                    "mining/count_bitmaps",
                    prefixes=prefixes,
                    candidates=pa.table(candidates),
                    items=items,
                    shared=_SHARED,
                    size=number(len(slot)),
                    floor=floor,
                )
            )
        return counted["candidate"].to_numpy(), counted["count"].to_numpy()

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
        first_chunks = (np.cumsum(self._sizes) - self._sizes)[origins]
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


def _transposed(rows: pa.RecordBatch, slots: Array) -> tuple[Array, Array, Array, list[Array]]:
    """Each chunk's prefix and weight, which of its slots are filled, and the words of those."""
    prefixes, weights, row, bit = _chunked(rows["prefix"].to_numpy(), rows["weight"].to_numpy())
    filled, words = np.empty((len(prefixes), len(slots)), bool), []
    heads, many = rows["head"].to_numpy(), max(BITS_AT_ONCE // _CHUNK // max(len(slots), 32), 1)
    for first in range(0, len(prefixes), many):
        chunks = filled[first : first + many]
        start, end = bit.searchsorted([first * _CHUNK, (first + many) * _CHUNK])
        tails = rows["tail"][start:end] if slots[-1] >= HEAD_BITS else None
        own = bit[start:end] - first * _CHUNK
        flags = _flags(heads.take(row[start:end]), tails, own, len(chunks) * _CHUNK, slots)
        packed = np.packbits(flags, axis=1).view(np.uint64).reshape(len(slots), len(chunks), -1)
        chunks[:] = packed.any(axis=2).T
        words.append(packed.swapaxes(0, 1)[chunks])
    return prefixes, weights, filled, words


def _flags(heads: Array, tails: pa.Array | None, bit: Array, size: int, slots: Array) -> Array:
    """For each slot, `size` bytes that are not 0 at the `bit` of each row that holds it."""
    # One more line takes the entries of all the other slots. Lines that were a power of two
    # apart would compete for the cache.
    flags, spread = np.empty((len(slots) + 1, size + 64), np.uint8), np.zeros(size + 64, np.uint64)
    spread[bit] = heads
    in_head = slots[slots < HEAD_BITS].astype(np.uint8)
    np.bitwise_and(
        by_byte(spread)[in_head // 8], 1 << in_head[:, None] % 8, out=flags[: len(in_head)]
    )
    if tails is not None:
        flags[len(in_head) :] = 0
        lengths, entries = flat(tails)
        lines = np.full(slots[-1] + 2, len(slots))
        lines[slots] = np.arange(len(slots))
        places = (lines * len(spread)).take(entries, mode="clip") + np.repeat(bit, lengths)
        flags.ravel()[places] = 1
    return flags[:-1, :size]


def _chunked(prefix: Array, weight: Array) -> tuple[Array, ...]:
    """Each chunk's prefix and weight; and the rows that go into chunks, each with its bit."""
    parts, row, used = [], np.arange(len(weight)), 0
    for digit in range(int(weight.max()).bit_length()):
        odd = row.compress(weight & 1)
        sizes = np.bincount(prefix.take(odd))
        chunks = -(-sizes // _CHUNK)
        prefixes = np.repeat(np.arange(len(chunks)), chunks)
        bit = spans((used + np.cumsum(chunks) - chunks) * _CHUNK, sizes)
        parts.append((prefixes, np.full(len(prefixes), 2.0**digit), odd, bit))
        left = np.flatnonzero(weight > 1)
        row, weight, used = row.take(left), weight.take(left) >> 1, used + len(prefixes)
    return tuple(map(np.concatenate, zip(*parts, strict=True)))
