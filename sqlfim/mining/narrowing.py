"""Gives prefixes bitmaps of their own, which have bits for just the rows that hold the prefix.

The bitmaps of a prefix that is in a fifth of the rows are then a fifth as long. Rows are not merged
on the way, so this is far cheaper than `BitmapRows.project`, and suits any number of extensions.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sqlfim.mining.bitmaps import BitmapRows
from sqlfim.mining.chunks import Chunks
from sqlfim.mining.levels import Level
from sqlfim.mining.transposing import CHUNK_ROWS, Transposed, as_bitmaps, in_eights, rows_in
from sqlfim.packing import Ints
from sqlfim.store.flow import mapped

#: So many chunks are narrowed together. Each such piece leaves a prefix one chunk that is not full.
CHUNKS_PER_PIECE = 128


def narrowed(rows: BitmapRows, level: Level) -> BitmapRows:
    """The same rows for a level, in which each of its prefixes is an origin."""
    chunks, slots = rows.chunks, np.unique(level.slot)
    prefixes, starts = np.unique(level.prefix, return_index=True)
    origins = rows.origin[prefixes]
    #: By new origin: the slots of its extensions.
    wanted = [np.sort(own) for own in np.split(level.slot, starts[1:])]

    def narrow(piece: Ints) -> list[Transposed]:
        heirs = np.flatnonzero(origins == chunks.origin[piece[0]])
        needed = np.unique(np.concatenate([wanted[heir] for heir in heirs]))
        eights = in_eights(chunks.bitmaps(piece, chunks.columns(needed)[:, None]))
        parts = []
        for heir in heirs:
            held = rows_in(rows.bitmaps(prefixes[[heir]], piece))
            if not len(held):
                continue
            has_bits, bitmaps = as_bitmaps(_flags(eights, needed.searchsorted(wanted[heir]), held))
            filled = np.zeros((len(has_bits), len(slots)), bool)
            filled[:, slots.searchsorted(wanted[heir])] = has_bits
            weight = np.full(len(filled), chunks.weight[piece[0]])
            parts.append(Transposed(np.full(len(filled), heir), weight, filled, [bitmaps]))
        return parts

    pieces = mapped(narrow, _pieces(chunks, np.unique(origins)), chunks.store.threads)
    own = Chunks(chunks.store, slots, [part for parts in pieces for part in parts])
    return BitmapRows.of(rows.baskets, own, prefixes.searchsorted(np.arange(len(rows.baskets))))


def _pieces(chunks: Chunks, origins: Ints) -> Iterator[Ints]:
    """The chunks of some origins, in pieces of one origin and one weight."""
    for origin in origins:
        own = chunks.of_origin(origin, np.arange(chunks.sizes[origin]))
        for weight in np.unique(chunks.weight[own]):
            alike = own[chunks.weight[own] == weight]
            yield from np.array_split(alike, -(-len(alike) // CHUNKS_PER_PIECE))


def _flags(eights: NDArray[np.uint8], wanted: Ints, rows: Ints) -> NDArray[np.uint8]:
    """For each wanted bitmap, a line of whole chunks that is not 0 at those of `rows` in it."""
    line, bit = np.divmod(wanted, 8)
    flags = np.zeros((len(wanted), len(rows) + -len(rows) % CHUNK_ROWS), np.uint8)
    own = eights[: line[-1] + 1].take(rows, axis=1)
    np.bitwise_and(own[line], (1 << bit[:, None]).astype(np.uint8), out=flags[:, : len(rows)])
    return flags
