"""Turns rows into bitmaps, a bit for each row, and back.

A chunk is up to 1,024 rows of one prefix and one weight, with a bitmap of them for each slot. A row
goes into a chunk for each binary digit of its weight: a row of weight 5 is in chunks of 1 and of 4.
Where it takes fewer chunks, a row is simply repeated.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sqlfim.mining.arrays import sum_by
from sqlfim.packing import HEAD_BITS, Flags, Floats, Ints, Words, by_byte, flat, spans

CHUNK_ROWS = 1024
#: Bits are handled as bytes, and so many of those stay in the processor's cache.
BITS_AT_ONCE = 1 << 21
#: The other arrays that are in use meanwhile take as much room as the bytes of this many slots.
_LEAST_SLOTS = 32
#: Lines that were a power of two apart would compete for the cache, so each is this much longer.
_PADDING = 64


class Transposed(NamedTuple):
    """The chunks that a batch of rows makes."""

    prefix: Ints
    weight: Floats
    #: By chunk and slot: whether any of the chunk's rows holds the slot.
    filled: Flags
    #: The bitmaps that are filled, in that order: a line of words for each.
    bitmaps: list[Words]


class _Seating(NamedTuple):
    """Each chunk's prefix and weight; and the rows in the chunks, each with its rising bit."""

    prefix: Ints
    weight: Floats
    row: Ints
    bit: Ints


def transposed(rows: pa.RecordBatch, slots: Ints) -> Transposed:
    """Rows (prefix, head, weight), by prefix. If a slot is in the tail, all weights must be 1."""
    seating = _seated(rows["prefix"].to_numpy(), rows["weight"].to_numpy().astype(np.int64))
    filled, bitmaps = np.empty((len(seating.prefix), len(slots)), bool), []
    heads, at_once = rows["head"].to_numpy(), chunks_at_once(len(slots))
    for first in range(0, len(filled), at_once):
        chunks = min(at_once, len(filled) - first)
        start, end = seating.bit.searchsorted([first * CHUNK_ROWS, (first + chunks) * CHUNK_ROWS])
        flags = _flags(
            heads=heads.take(seating.row[start:end]),
            tails=rows["tail"][start:end] if slots[-1] >= HEAD_BITS else None,
            bit=seating.bit[start:end] - first * CHUNK_ROWS,
            size=chunks * CHUNK_ROWS,
            slots=slots,
        )
        filled[first : first + chunks], own = as_bitmaps(flags)
        bitmaps.append(own)
    return Transposed(seating.prefix, seating.weight, filled, bitmaps)


def as_bitmaps(flags: NDArray[np.uint8]) -> tuple[Flags, Words]:
    """From a line of bytes for each slot: `filled` and `bitmaps`, as in `Transposed`."""
    words = np.packbits(flags, axis=1).view(np.uint64).reshape(len(flags), -1, CHUNK_ROWS // 64)
    filled = np.bitwise_or.reduce(words, axis=2).T > 0
    return filled, words.swapaxes(0, 1)[filled]


def restored(bitmaps: Words, held: Words) -> tuple[Ints, Words]:
    """The chunk of each row that is in `held`, and its head, with a bit for each of the bitmaps."""
    row, eights = rows_in(held), in_eights(bitmaps)
    head_bytes = np.zeros((len(row), HEAD_BITS // 8), np.uint8)
    head_bytes[:, : len(eights)] = eights.take(row, axis=1).T
    return row // CHUNK_ROWS, head_bytes.view("<u8").ravel()


def rows_in(bitmap: Words) -> Ints:
    return np.flatnonzero(np.unpackbits(bitmap.view(np.uint8)).view(bool))


def in_eights(bitmaps: Words) -> NDArray[np.uint8]:
    """For each eight of the bitmaps, a line with a byte for each row that holds their bits."""
    eights = np.zeros(((len(bitmaps) + 7) // 8, bitmaps[0].size * 8), np.uint64)
    for place, bitmap in enumerate(bitmaps):
        # A row's flag is a byte of 0 or 1, so a word shifts eight rows' flags at once.
        flags = np.unpackbits(bitmap.view(np.uint8)).view(np.uint64)
        eights[place // 8] |= flags << np.uint64(place % 8)
    return eights.view(np.uint8)


def chunks_at_once(slots: int) -> int:
    return max(BITS_AT_ONCE // CHUNK_ROWS // max(slots, _LEAST_SLOTS), 1)


def _seated(prefix: Ints, weight: Ints) -> _Seating:
    """Seat the rows for one binary digit of their weights after another, from the lowest."""
    parts, row, chunks_used, unit = [], np.arange(len(weight)), 0, 1.0
    while len(row):
        seats = _seats(prefix, weight)
        rows_by_prefix = sum_by(seats, prefix, prefix[-1] + 1)
        chunks = _chunks_for(rows_by_prefix)
        prefixes = np.repeat(np.arange(len(chunks)), chunks)
        first_chunk = chunks_used + np.cumsum(chunks) - chunks
        bit = spans(first_chunk * CHUNK_ROWS, rows_by_prefix)
        parts.append(_Seating(prefixes, np.full(len(prefixes), unit), row.repeat(seats), bit))
        chunks_used, unit = chunks_used + len(prefixes), 2 * unit
        left = np.flatnonzero(weight > seats)
        row, prefix, weight = row.take(left), prefix.take(left), weight.take(left) >> 1
    return _Seating(*map(np.concatenate, zip(*parts, strict=True)))


def _seats(prefix: Ints, weight: Ints) -> Ints:
    """The seats that each row takes now: its lowest digit, or all of its weight if that is cheaper.

    Each further digit would take a prefix another chunk, however few rows have it.
    """
    digit = weight & 1
    starts = np.flatnonzero(np.diff(prefix, prepend=-1))
    further_digits = np.bitwise_count(np.bitwise_or.reduceat(weight, starts) >> 1)
    by_digits = _chunks_for(np.add.reduceat(digit, starts)) + further_digits
    whole = _chunks_for(np.add.reduceat(weight, starts)) <= by_digits
    return np.where(whole.repeat(np.diff(starts, append=len(prefix))), weight, digit)


def _chunks_for(rows: Ints) -> Ints:
    return (rows + CHUNK_ROWS - 1) // CHUNK_ROWS


def _flags(
    heads: Words, tails: pa.Array | None, bit: Ints, size: int, slots: Ints
) -> NDArray[np.uint8]:
    """For each slot, a line of `size` bytes that are not 0 at the `bit` of each row that has it."""
    line_length, spare_line = size + _PADDING, len(slots)
    flags = np.empty((len(slots) + 1, line_length), np.uint8)
    seated_heads = np.zeros(line_length, np.uint64)
    seated_heads[bit] = heads
    byte, place = np.divmod(slots[slots < HEAD_BITS].astype(np.uint8), 8)
    np.bitwise_and(by_byte(seated_heads)[byte], 1 << place[:, None], out=flags[: len(byte)])
    if tails is not None:
        flags[len(byte) :] = 0
        lengths, entries = flat(tails)
        # The spare line takes the entries of all the slots that are not wanted.
        line = np.full(slots[-1] + 2, spare_line)
        line[slots] = np.arange(len(slots))
        flags.ravel()[(line * line_length).take(entries, mode="clip") + np.repeat(bit, lengths)] = 1
    return flags[:spare_line, :size]
