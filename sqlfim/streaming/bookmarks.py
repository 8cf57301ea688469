"""How much of a file a stream has taken: so many baskets, and a digest of their items.

A file is known by its bytes where it can be. The digest serves where it cannot: for a Parquet file
or a workbook that is written anew with more rows, and for a file that was taken under format 1.
It is stored, so the way in which it is worked out is part of the file format.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from sqlfim.ingest.known.ledger import Known
from sqlfim.ingest.labels import label
from sqlfim.packing import Array
from sqlfim.streaming.arrivals import entries

_MULTIPLIER, _SHIFT, _ROUNDS = np.uint64(0x9E3779B97F4A7C15), np.uint64(29), 3
_CRC_BITS = 32
#: So many entries are mixed at a time, and stay in the processor's cache.
_PIECE = 1 << 15


@dataclass(frozen=True)
class Bookmark:
    """The digest is a sum over the entries, so it depends neither on chunks nor on their order."""

    baskets: int = 0
    digest: int = 0
    last_basket: str | None = None

    def after(self, chunk: pa.Table) -> Self:
        if not len(chunk):
            return self
        lengths, items = entries(chunk["items"])
        items = items.dictionary_encode()
        spellings = items.dictionary.to_pylist()
        blank = len(spellings)
        checksums = _checksums([*spellings, None])
        which = items.indices.cast(pa.int32()).fill_null(blank).to_numpy()
        places = np.repeat(self.baskets + np.arange(len(chunk)), lengths)
        pieces = (slice(start, start + _PIECE) for start in range(0, len(which), _PIECE))
        added = sum(_summed(checksums.take(which[piece]), places[piece]) for piece in pieces)
        digest = (self.digest + added) % 2**64
        return type(self)(self.baskets + len(chunk), digest, _name_of(chunk[len(chunk) - 1 :]))

    def part_taken(self, basket: Sequence[object], digest: int) -> list[str | None] | None:
        """The beginning of the next `basket` that would give this `digest`, if any does."""
        for part in _beginnings([*map(label, basket)]):
            places = np.full(len(part), self.baskets)
            if (self.digest + _summed(_checksums(part), places)) % 2**64 == digest:
                return part
        return None


def reached(
    chunks: Iterable[pa.Table], bookmarks: Sequence[Known]
) -> Iterator[tuple[Known, list[str | None]]]:
    """Those of the bookmarks that fit a file's chunks, each with what it has of its last basket."""
    waiting, read = sorted(bookmarks, key=lambda row: -row.baskets), Bookmark()
    for chunk in chunks:
        while waiting and (last := waiting[-1].baskets - 1 - read.baskets) < len(chunk):
            row, read, chunk = waiting.pop(), read.after(chunk[:last]), chunk[last:]
            part = read.part_taken(chunk["items"][0].as_py(), row.baskets_digest)
            if part is not None and _is_the_last(chunk[:1], part, row):
                yield row, part
        if not waiting:
            return
        read = read.after(chunk)


def _is_the_last(basket: pa.Table, part: list[str | None], row: Known) -> bool:
    """Whether a basket whose items fit a bookmark is really the last that was taken."""
    if not row.digest:  # format 1 recorded no more than the items
        return True
    is_whole = part == [*map(label, basket["items"][0].as_py())]
    return _name_of(basket) == row.last_basket and (is_whole or "id" in basket.column_names)


def _name_of(basket: pa.Table) -> str | None:
    """What tells a basket from others with the same items, if anything does."""
    columns = (name for name in ("id", "time") if name in basket.column_names)
    return next((str(basket[name][0]) for name in columns), None)


def _beginnings(labels: list[str | None]) -> Iterator[list[str | None]]:
    """The whole basket, and then every way in which it could have been cut short."""
    yield labels
    for place, text in enumerate(labels):
        yield labels[:place]
        for length in range(len(text or "")):
            yield [*labels[:place], (text or "")[:length]]


def _checksums(spellings: Sequence[object]) -> Array:
    return np.array([zlib.crc32((label(text) or "").encode()) for text in spellings], np.int64)


def _summed(checksums: Array, places: Array) -> int:
    """Mix each entry's checksum with the place of its basket, and add them up."""
    mixed = (checksums + (places << _CRC_BITS)).astype(np.uint64) + np.uint64(1)
    for _ in range(_ROUNDS):
        mixed *= _MULTIPLIER
        mixed ^= mixed >> _SHIFT
    return int(mixed.sum())
