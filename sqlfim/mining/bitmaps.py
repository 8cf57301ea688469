"""The kernel for many dense rows: SQL counts the bits that a prefix's bitmap shares with an item's.

NumPy makes each prefix's bitmap from those of its items, a batch at a time, and stores none.
"""

from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import slices
from sqlfim.mining.chunks import EMPTY, Chunks
from sqlfim.mining.kernel import Kernel, Rows
from sqlfim.mining.levels import Extensions, Level
from sqlfim.mining.transposing import CHUNK_ROWS, chunks_at_once, restored
from sqlfim.packing import Flags, Floats, Ints, Words, spans
from sqlfim.store.flow import scanned
from sqlfim.store.steps import Sql, step

BITMAPS_PER_BATCH = 1 << 12
#: So many stay in the processor's cache. Their numbers are short, so DuckDB counts in an array.
CANDIDATES_PER_QUERY = 1 << 16

#: In SQL a chunk's bitmap is these columns, of 128 bits each.
_WORDS = [f"word_{place}" for place in range(CHUNK_ROWS // 128)]
_HUGEINT = pa.opaque(pa.binary(16), "hugeint", "DuckDB")
_BITMAP = dict.fromkeys(_WORDS, _HUGEINT)
_ITEMS = pa.schema(_BITMAP | {"item_number": pa.int64()})
_PREFIXES = pa.schema(
    _BITMAP | {"first_item": pa.int64(), "prefix": pa.int64(), "weight": pa.float64()}
)
_HEADS = pa.schema({"prefix": pa.int32(), "head": pa.uint64(), "weight": pa.float64()})
# Floats hold these sums exactly, and add twice as fast as integers, which check for overflow.
_SHARED_BITS = Sql(" + ".join(f"bit_count(prefixes.{w} & items.{w})::FLOAT" for w in _WORDS))

_Batches = Generator[pa.RecordBatch, None, None]


@dataclass(frozen=True)
class BitmapRows(Rows):
    """A prefix's rows are those of its origin that hold every slot on its path."""

    chunks: Chunks
    #: By prefix: its origin, and a line of the chunks' columns for the items added since.
    origin: Ints
    path: Ints
    #: By prefix: the share of its origin's baskets that hold it.
    share: Floats

    @classmethod
    def of(cls, baskets: Ints, chunks: Chunks, origin: Ints | None = None) -> "BitmapRows":
        """The rows of prefixes that are origins themselves, and so have empty paths.

        `origin` is each one's number among the chunks' origins, if that is not its own number.
        """
        origin = np.arange(len(baskets)) if origin is None else origin
        return cls(baskets, chunks, origin, np.zeros((len(origin), 0), int), np.ones(len(origin)))

    def below(self, itemsets: Level) -> "BitmapRows":
        """The rows of some itemsets of the level, as prefixes in their turn."""
        path = np.column_stack([self.path[itemsets.prefix], self.chunks.columns(itemsets.slot)])
        share = self.share[itemsets.prefix] * (itemsets.count / self.baskets[itemsets.prefix])
        return BitmapRows(itemsets.count, self.chunks, self.origin[itemsets.prefix], path, share)

    def bitmaps(self, prefix: Ints, chunk: Ints) -> Words:
        """The bitmap of each prefix in the chunk beside it. No path may be empty."""
        first, *others = self.path.take(prefix, axis=0).T
        held = self.chunks.bitmaps(chunk, first)
        for column in others:
            held &= self.chunks.bitmaps(chunk, column)
        return held

    def project(self, level: Level) -> AbstractContextManager[pa.RecordBatchReader]:
        """The rows (prefix, head, weight) for `level.reslotted()`, read back from the bitmaps."""
        chunks = self.chunks
        prefixes, slots_by_prefix = level.slots_by_prefix()

        def batches() -> _Batches:
            for prefix, slots in zip(prefixes, slots_by_prefix, strict=True):
                columns, own = chunks.columns(slots), chunks.all_of(self.origin[prefix])
                at_once = chunks_at_once(len(columns))
                for some in np.split(own, range(at_once, len(own), at_once)):
                    held = self.bitmaps(np.array([prefix]), some)
                    chunk, heads = restored(chunks.bitmaps(some, columns[:, None]), held)
                    weights = chunks.weight[some].take(chunk)
                    yield pa.record_batch([np.full(len(heads), prefix), heads, weights], _HEADS)

        return scanned(_HEADS, batches())


class BitmapKernel(Kernel):
    """Extends a level's itemsets: all of them, or those that are `wanted`."""

    def __init__(
        self, rows: BitmapRows, level: Level, candidates_per_slice: int, wanted: Flags | bool = True
    ) -> None:
        self.rows, self.level, self.candidates_per_slice = rows, level, candidates_per_slice
        self._wanted = np.flatnonzero((level.rank > 0) & wanted)

    def slices(self) -> list[Ints]:
        candidates = self.level.rank[self._wanted]
        return [self._wanted[part] for part in slices(candidates, self.candidates_per_slice)]

    @contextmanager
    def count(self, places: Ints, cutoff: int) -> Iterator[tuple[Extensions, Rows]]:
        rows, earlier = self.rows.below(self.level.take(places)), self.level.rank[places]
        child = np.repeat(np.arange(len(places)), earlier)
        sibling = spans(places - earlier, earlier)
        column = rows.chunks.columns(self.level.slot.take(sibling))
        counts = np.zeros(len(child), np.int64)
        for start in range(0, len(child), CANDIDATES_PER_QUERY):
            part = slice(start, start + CANDIDATES_PER_QUERY)
            counted = _count(rows, child[part], column[part], cutoff)
            counts[part][counted["candidate"].to_numpy()] = counted["count"].to_numpy()
        reached = np.flatnonzero(counts)
        yield self.level.extensions(child[reached], sibling[reached], counts[reached]), rows


def _count(rows: BitmapRows, prefix: Ints, column: Ints, cutoff: int) -> pa.Table:
    """The (candidate, count) of those that reach `cutoff`. Their prefixes are a rising range."""
    chunks, origin = rows.chunks, rows.origin[prefix]
    # The items' bitmaps that are needed are numbered chunk by chunk, without gaps, so that DuckDB
    # joins them by array. A candidate's item is at the same offset in each chunk of its origin.
    needed = np.zeros((len(chunks.sizes), len(chunks.slots)), bool)
    needed[origin, column] = True
    offset = needed.cumsum(axis=1)[origin, column] - 1
    items_by_chunk = needed.sum(axis=1).take(chunks.origin)
    first_items = np.cumsum(items_by_chunk) - items_by_chunk
    numbers = np.arange(len(prefix), dtype=np.uint16)
    with (
        scanned(_PREFIXES, _prefix_bitmaps(rows, prefix[0], prefix[-1], first_items)) as prefixes,
        scanned(_ITEMS, _item_bitmaps(chunks, chunks.addresses[needed[chunks.origin]])) as items,
        chunks.store.joining_in_order(),
    ):
        return chunks.store.arrow(
            step(
                "mining/count_bitmaps",
                prefixes=prefixes,
                candidates=pa.table(
                    {"candidate": numbers, "prefix": prefix, "item_offset": offset}
                ),
                items=items,
                shared_bits=_SHARED_BITS,
                cutoff=cutoff,
            )
        )


def _item_bitmaps(chunks: Chunks, addresses: Ints) -> _Batches:
    """The bitmaps at some addresses, numbered in turn. The empty ones are left out."""
    filled = np.flatnonzero(addresses != EMPTY)
    for start in range(0, len(filled), BITMAPS_PER_BATCH):
        some = filled[start : start + BITMAPS_PER_BATCH]
        yield pa.record_batch([*_as_columns(chunks.bitmaps_at(addresses.take(some))), some], _ITEMS)


def _prefix_bitmaps(rows: BitmapRows, first: int, last: int, first_items: Ints) -> _Batches:
    """The bitmaps of a range of prefixes, each with the number of its chunk's first item.

    One chunk is done for all of an origin's prefixes before the next, so it stays in the cache.
    """
    origins, starts, prefixes = np.unique(
        rows.origin[first : last + 1], return_index=True, return_counts=True
    )
    edges = np.append(0, np.cumsum(rows.chunks.sizes[origins] * prefixes))
    for start in range(0, edges[-1], BITMAPS_PER_BATCH):
        bitmap = np.arange(start, min(start + BITMAPS_PER_BATCH, edges[-1]))
        which = edges.searchsorted(bitmap, "right") - 1
        nth_chunk, nth_prefix = np.divmod(bitmap - edges.take(which), prefixes.take(which))
        chunk = rows.chunks.of_origin(origins.take(which), nth_chunk)
        prefix = first + starts.take(which) + nth_prefix
        words = _as_columns(rows.bitmaps(prefix, chunk))
        columns = [*words, first_items.take(chunk), prefix, rows.chunks.weight.take(chunk)]
        yield pa.record_batch(columns, _PREFIXES)


def _as_columns(bitmaps: Words) -> list[pa.Array]:
    columns = np.ascontiguousarray(bitmaps.view(np.complex128).T)  # NumPy's only type of 128 bits
    return [pa.Array.from_buffers(_HUGEINT, len(bitmaps), [None, pa.py_buffer(c)]) for c in columns]
