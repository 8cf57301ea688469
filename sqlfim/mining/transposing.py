"""Turns rows into bitmaps, a bit for each row, and back.

A bitmap is cut into chunks. A row goes into one chunk for each binary digit of its weight, so that
all the rows of a chunk weigh the same.
"""

import numpy as np
import pyarrow as pa

from sqlfim.packing import HEAD_BITS, Array, by_byte, flat, spans

CHUNK = 1024
#: Bits are handled as bytes, and so many of those stay in the processor's cache.
BITS_AT_ONCE = 1 << 21


def transposed(rows: pa.RecordBatch, slots: Array) -> tuple[Array, Array, Array, list[Array]]:
    """Each chunk's prefix and weight, which of its slots are filled, and the words of those."""
    prefixes, weights, row, bit = _chunked(rows["prefix"].to_numpy(), rows["weight"].to_numpy())
    filled, words = np.empty((len(prefixes), len(slots)), bool), []
    heads, many = rows["head"].to_numpy(), chunks_at_once(len(slots))
    for first in range(0, len(prefixes), many):
        chunks = filled[first : first + many]
        start, end = bit.searchsorted([first * CHUNK, (first + many) * CHUNK])
        tails = rows["tail"][start:end] if slots[-1] >= HEAD_BITS else None
        own = bit[start:end] - first * CHUNK
        flags = _flags(heads.take(row[start:end]), tails, own, len(chunks) * CHUNK, slots)
        packed = np.packbits(flags, axis=1).view(np.uint64).reshape(len(slots), len(chunks), -1)
        chunks[:] = packed.any(axis=2).T
        words.append(packed.swapaxes(0, 1)[chunks])
    return prefixes, weights, filled, words


def restored(words: Array, held: Array) -> tuple[Array, Array]:
    """The chunk of each row that is in the bitmap `held`, and its head: a bit for each bitmap."""
    row = np.flatnonzero(np.unpackbits(held.view(np.uint8)).view(bool))
    flags = np.unpackbits(words.view(np.uint8)).view(np.uint64).reshape(len(words), -1)
    planes = np.zeros((8, flags.shape[1]), np.uint64)
    for bit in range(8):
        planes[: len(flags[bit::8])] |= flags[bit::8] << np.uint64(bit)
    heads = np.ascontiguousarray(planes.view(np.uint8).take(row, axis=1).T).view("<u8")
    return row // CHUNK, heads.ravel()


def chunks_at_once(slots: int) -> int:
    return max(BITS_AT_ONCE // CHUNK // max(slots, 32), 1)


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
        chunks = -(-sizes // CHUNK)
        prefixes = np.repeat(np.arange(len(chunks)), chunks)
        bit = spans((used + np.cumsum(chunks) - chunks) * CHUNK, sizes)
        parts.append((prefixes, np.full(len(prefixes), 2.0**digit), odd, bit))
        left = np.flatnonzero(weight > 1)
        row, weight, used = row.take(left), weight.take(left) >> 1, used + len(prefixes)
    return tuple(map(np.concatenate, zip(*parts, strict=True)))
