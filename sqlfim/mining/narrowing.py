"""Gives prefixes bitmaps of their own, which have bits for just the rows that hold the prefix.

The bitmaps of a prefix that is in a fifth of the rows are then a fifth as long. Rows are not merged
on the way, so this is far cheaper than `BitmapRows.project`, and suits any number of extensions.
"""

from collections.abc import Iterator
from math import ceil

import numpy as np
from numpy.typing import NDArray

from sqlfim.mining.bitmaps import BitmapRows
from sqlfim.mining.chunks import Chunks
from sqlfim.mining.levels import Level
from sqlfim.mining.transposing import CHUNK_ROWS, Transposed, as_bitmaps, in_eights, rows_in
from sqlfim.packing import Ints
from sqlfim.store.flow import mapped

#: Chunks are narrowed in pieces of so many bits. Each leaves a prefix one chunk that is not full.
BITS_PER_PIECE = 1 << 24


def narrowed(rows: BitmapRows, level: Level) -> BitmapRows:
    """A level's rows as shorter bitmaps. Its prefixes become origins, numbered in their order."""
    chunks, slots = rows.chunks, np.unique(level.slot)
    prefixes, slots_by_prefix = level.slots_by_prefix()
    #: By new origin: the old one, and the slots of its extensions.
    old_origins = rows.origin[prefixes]
    wanted = list(map(np.sort, slots_by_prefix))

    def cut_up(piece: Ints) -> Iterator[Transposed]:
        """The chunks that each prefix gets from a piece of its old origin."""
        origins = np.flatnonzero(old_origins == chunks.origin[piece[0]])
        needed = np.unique(np.concatenate([wanted[origin] for origin in origins]))
        # With eight bitmaps in each byte, picking out a row moves eight of its bits at once.
        eights = in_eights(chunks.bitmaps(piece, chunks.columns(needed)[:, None]))
        for origin in origins:
            held = rows_in(rows.bitmaps(prefixes[[origin]], piece))
            if not len(held):
                continue
            flags = _flags(eights, needed.searchsorted(wanted[origin]), held)
            has_bits, bitmaps = as_bitmaps(flags)
            filled = np.zeros((len(has_bits), len(slots)), bool)
            filled[:, slots.searchsorted(wanted[origin])] = has_bits
            weight = np.full(len(filled), chunks.weight[piece[0]])
            yield Transposed(np.full(len(filled), origin), weight, filled, [bitmaps])

    pieces = _pieces(chunks, np.unique(old_origins), len(slots))
    by_piece = mapped(lambda piece: list(cut_up(piece)), pieces, chunks.store.threads)
    shorter = Chunks(chunks.store, slots, [part for parts in by_piece for part in parts])
    # The origin of a prefix that the level lacks is never read.
    origin_by_prefix = np.zeros(len(rows.baskets), np.intp)
    origin_by_prefix[prefixes] = np.arange(len(prefixes))
    return BitmapRows.of(rows.baskets, shorter, origin_by_prefix)


def _pieces(chunks: Chunks, origins: Ints, slots: int) -> Iterator[Ints]:
    """The chunks of some origins, in pieces of one origin and one weight."""
    at_once = ceil(BITS_PER_PIECE / (CHUNK_ROWS * slots))
    for origin in origins:
        own = chunks.all_of(origin)
        for weight in np.unique(chunks.weight[own]):
            alike = own[chunks.weight[own] == weight]
            yield from np.array_split(alike, ceil(len(alike) / at_once))


def _flags(eights: NDArray[np.uint8], wanted: Ints, rows: Ints) -> NDArray[np.uint8]:
    """For each wanted bitmap, a byte for each of the `rows` that is not 0 if the bitmap has it.

    Zeros fill the last chunk.
    """
    line, bit = np.divmod(wanted, 8)
    flags = np.zeros((len(wanted), CHUNK_ROWS * ceil(len(rows) / CHUNK_ROWS)), np.uint8)
    picked = eights[: line[-1] + 1].take(rows, axis=1)
    np.bitwise_and(picked[line], (1 << bit[:, None]).astype(np.uint8), out=flags[:, : len(rows)])
    return flags
