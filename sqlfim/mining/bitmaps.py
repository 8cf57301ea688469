"""The step for many dense rows under one prefix: each slot is a bitmap, with a bit for each row.

A bitmap is cut into chunks. A row goes into one chunk for each binary digit of its weight, so that
all the rows of a chunk weigh the same.
"""

from functools import partial

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import ranks, sum_before
from sqlfim.packing import HEAD_BITS, Array, flat, spans
from sqlfim.store.flow import mapped, scanned
from sqlfim.store.steps import Sql, number, step
from sqlfim.store.store import Store

BITS_PER_BATCH = 1 << 24
CHUNKS_PER_BATCH = 1 << 12
#: A pair that is laid out and counted costs as much as this many bits of a bitmap.
BITS_PER_PAIR = 100

#: In SQL a chunk is these columns, of 128 bits each.
_WORDS = [f"word_{place}" for place in range(8)]
_CHUNK = 128 * len(_WORDS)
_HUGEINT = pa.opaque(pa.binary(16), "hugeint", "DuckDB")
_PREFIXES = pa.schema(
    {"prefix": pa.int64(), "place": pa.int64(), "weight": pa.float64()}
    | dict.fromkeys(_WORDS, _HUGEINT)
)
# Floats hold these sums exactly, and add twice as fast as integers, which check for overflow.
_SHARED = Sql(" + ".join(f"bit_count(prefixes.{w} & items.{w})::FLOAT" for w in _WORDS))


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
    """Some `slots` of rows (prefix, head, weight), which also have a tail if any slot lies there.

    A chunk of a slot's bitmap has a place: the chunk's number times the slots, plus the slot's.
    """

    def __init__(self, store: Store, rows: Sql, slots: Array, prefix_count: int) -> None:
        self._store, self._slots = store, np.unique(slots)
        order = Sql("ORDER BY prefix" if prefix_count > 1 else "")
        size = max(BITS_PER_BATCH // max(len(self._slots), HEAD_BITS), _CHUNK)
        with store.batches(step("mining/by_prefix", rows=rows, order=order), size) as batches:
            parts = mapped(partial(_transposed, slots=self._slots), batches, store.threads)
            prefixes, self._weights, self._words = map(np.concatenate, zip(*parts, strict=True))
        self._chunks, self._sizes = np.argsort(prefixes, kind="stable"), np.bincount(prefixes)
        places = np.flatnonzero(self._words.any(axis=1))
        self._items = pa.table([places, *_columns(self._words[places])], ["place", *_WORDS])

    def count(self, paths: Array, prefix: Array, slot: Array, floor: int) -> tuple[Array, Array]:
        """Which candidates, each a `prefix` and one more `slot`, reach `floor`; and their counts.

        A prefix is a row of `paths`: one of the prefixes of the rows, and the slots added to it.
        """
        origins, firsts, many = np.unique(paths[:, 0], return_index=True, return_counts=True)
        paths, slot = self._slots.searchsorted(paths[:, 1:]), self._slots.searchsorted(slot)
        candidates = {"candidate": np.arange(len(slot)), "prefix": prefix, "slot": slot}
        edges = np.append(0, np.cumsum(self._sizes[origins] * many))
        first_chunks = (np.cumsum(self._sizes) - self._sizes)[origins]

        def bitmaps(start: int) -> pa.RecordBatch:
            """Some of the prefixes' own bitmaps, a chunk of all at a time, to stay in the cache."""
            at = np.arange(start, min(start + CHUNKS_PER_BATCH, edges[-1]))
            origin = np.searchsorted(edges, at, "right") - 1
            chunk, owner = np.divmod(at - edges.take(origin), many.take(origin))
            chunk = self._chunks.take(chunk + first_chunks.take(origin))
            owner += firsts.take(origin)
            place = chunk * len(self._slots)
            held = self._words.take(place + paths.take(owner, axis=0).T, axis=0)
            words = _columns(np.bitwise_and.reduce(held))
            return pa.record_batch([owner, place, self._weights.take(chunk), *words], _PREFIXES)

        batches = (bitmaps(start) for start in range(0, edges[-1], CHUNKS_PER_BATCH))
        with scanned(_PREFIXES, batches) as own, self._store.joining_in_order():
            counted = self._store.arrow(
                step(
                    "mining/count_bitmaps",
                    prefixes=own,
                    candidates=pa.table(candidates),
                    items=self._items,
                    shared=_SHARED,
                    size=number(len(slot)),
                    floor=floor,
                )
            )
        return counted["candidate"].to_numpy(), counted["count"].to_numpy()


def _columns(words: Array) -> list[pa.Array]:
    columns = np.ascontiguousarray(words.view(np.complex128).T)  # NumPy's only type of 128 bits
    return [pa.Array.from_buffers(_HUGEINT, len(words), [None, pa.py_buffer(c)]) for c in columns]


def _transposed(rows: pa.RecordBatch, slots: Array) -> tuple[Array, Array, Array]:
    """Each chunk's prefix and weight, and the words of each place."""
    prefixes, weights, row, bit = _chunked(rows["prefix"].to_numpy(), rows["weight"].to_numpy())
    words = np.empty((len(prefixes), len(slots), _CHUNK // 8), np.uint8)
    heads = np.zeros(len(words) * _CHUNK, np.uint64)
    heads[bit] = rows["head"].to_numpy().take(row)
    by_byte = np.ascontiguousarray(heads.view(np.uint8).reshape(-1, 8).T)
    in_head = slots.searchsorted(HEAD_BITS)
    for at, slot in enumerate(slots[:in_head].tolist()):
        words[:, at] = np.packbits(by_byte[slot // 8] & 1 << slot % 8).reshape(len(words), -1)
    if len(in_tail := slots[in_head:]):
        lengths, entries = flat(rows["tail"].take(row))
        # One more line of flags takes the entries of all the other slots.
        flags = np.zeros((len(in_tail) + 1, len(heads)), bool)
        starts = np.full(in_tail[-1] + 2, len(in_tail) * len(heads))
        starts[in_tail] = np.arange(len(in_tail)) * len(heads)
        flags.ravel()[starts.take(entries, mode="clip") + np.repeat(bit, lengths)] = True
        packed = np.packbits(flags[:-1]).reshape(len(in_tail), len(words), -1)
        words[:, in_head:] = packed.swapaxes(0, 1)
    return prefixes, weights, words.view(np.uint64).reshape(-1, _CHUNK // 64)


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
