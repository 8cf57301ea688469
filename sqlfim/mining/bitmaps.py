"""The step for many heads under one prefix: each slot is a bitmap, with a bit for each row.

A bitmap is cut into chunks. A row goes into one chunk for each binary digit of its weight, so that
all the rows of a chunk weigh the same.
"""

from functools import partial

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import nodes
from sqlfim.packing import HEAD_BITS, Array, spans
from sqlfim.store.flow import mapped, scanned
from sqlfim.store.steps import Sql, number, step
from sqlfim.store.store import Store

ROWS_PER_BATCH = 1 << 18
CHUNKS_PER_BATCH = 1 << 12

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


class Bitmaps:
    """The bitmaps of weighted heads, for the slots that are `used`.

    A chunk of a slot's bitmap has a place: the chunk's number times the slots, plus the slot.
    """

    def __init__(self, store: Store, heads: Sql, used: int) -> None:
        self._store, self._slots = store, used.bit_length()
        with store.batches(step("mining/by_prefix", heads=heads), ROWS_PER_BATCH) as batches:
            parts = mapped(partial(_transposed, used=used), batches, store.threads)
            prefixes, self._weights, self._words = map(np.concatenate, zip(*parts, strict=True))
        self._chunks, self._sizes = np.argsort(prefixes, kind="stable"), np.bincount(prefixes)
        places = np.flatnonzero(self._words.any(axis=1))
        self._items = pa.table([places, *_columns(self._words[places])], ["place", *_WORDS])

    def count(self, prefixes: Array, rest: Array, floor: int) -> Array:
        """The extensions of `prefixes`, among the bits of their `rest`, that reach `floor`."""
        prefix, slot = _set_bits(rest)
        candidates = {"candidate": np.arange(len(slot)), "prefix": prefix, "slot": slot}
        paths = _set_bits(prefixes["path"].copy())[1].reshape(len(prefixes), -1)
        ends = np.cumsum(self._sizes[prefixes["origin"]])
        shifts = np.cumsum(self._sizes)[prefixes["origin"]] - ends

        def bitmaps(start: int) -> pa.RecordBatch:
            """Some chunks of the prefixes' own bitmaps."""
            at = np.arange(start, min(start + CHUNKS_PER_BATCH, ends[-1]))
            owner = np.searchsorted(ends, at, "right")
            chunk = self._chunks.take(at + shifts.take(owner))
            place = chunk * self._slots
            held = self._words.take(place + paths.take(owner, axis=0).T, axis=0)
            words = _columns(np.bitwise_and.reduce(held))
            return pa.record_batch([owner, place, self._weights.take(chunk), *words], _PREFIXES)

        batches = (bitmaps(start) for start in range(0, ends[-1], CHUNKS_PER_BATCH))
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
        which = counted["candidate"].to_numpy()
        return nodes(prefix=prefix[which], slot=slot[which], count=counted["count"].to_numpy())


def _set_bits(masks: Array) -> tuple[Array, Array]:
    """For each bit that is set, its mask's index and its slot."""
    flags = np.unpackbits(masks.view(np.uint8), bitorder="little")
    return np.divmod(np.flatnonzero(flags), HEAD_BITS)


def _columns(words: Array) -> list[pa.Array]:
    columns = np.ascontiguousarray(words.view(np.complex128).T)  # NumPy's only type of 128 bits
    return [pa.Array.from_buffers(_HUGEINT, len(words), [None, pa.py_buffer(c)]) for c in columns]


def _transposed(rows: pa.RecordBatch, used: int) -> tuple[Array, Array, Array]:
    """Each chunk's prefix and weight, and the words of each place."""
    prefixes, weights, heads = _chunked(*(column.to_numpy() for column in rows.columns))
    words = np.zeros((len(prefixes), used.bit_length(), _CHUNK // 8), np.uint8)
    for first in range(0, used.bit_length(), 8):
        byte = heads.view(np.uint8)[first // 8 :: 8].copy()
        for slot in range(first, first + 8):
            if used >> slot & 1:
                words[:, slot] = np.packbits(byte & 1 << slot - first).reshape(len(words), -1)
    return prefixes, weights, words.view(np.uint64).reshape(-1, _CHUNK // 64)


def _chunked(prefix: Array, head: Array, weight: Array) -> tuple[Array, ...]:
    """Each chunk's prefix and weight, and the heads of all, filled up with zeros."""
    parts = []
    for digit in range(int(weight.max()).bit_length()):
        odd = np.flatnonzero(weight & 1)
        sizes = np.bincount(prefix.take(odd))
        chunks = -(-sizes // _CHUNK)
        heads = np.zeros(chunks.sum() * _CHUNK, np.uint64)
        heads[spans((np.cumsum(chunks) - chunks) * _CHUNK, sizes)] = head.take(odd)
        prefixes = np.repeat(np.arange(len(chunks)), chunks)
        parts.append((prefixes, np.full(len(prefixes), 2.0**digit), heads))
        left = np.flatnonzero(weight > 1)
        prefix, head, weight = prefix.take(left), head.take(left), weight.take(left) >> 1
    return tuple(map(np.concatenate, zip(*parts, strict=True)))
