"""Picks the kernel for each part of a level, and holds every threshold on which that depends.

A poor choice costs time, and never changes an answer. The numbers were found by measuring.
"""

from collections.abc import Generator, Iterator

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import slices, sum_before, sum_by
from sqlfim.mining.bitmaps import BitmapKernel, BitmapRows
from sqlfim.mining.chunks import Chunks
from sqlfim.mining.heads import HeadKernel, HeadRows, merged_heads, rows_by_prefix
from sqlfim.mining.kernel import Kernel, PlainRows, Rows
from sqlfim.mining.levels import Level
from sqlfim.mining.narrowing import narrowed
from sqlfim.mining.pairs import BlockRows, PairKernel
from sqlfim.mining.search import Search
from sqlfim.mining.transposing import CHUNK_ROWS
from sqlfim.packing import HEAD_BITS, Flags, Floats, Ints
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store

#: What one slice of a level may hold at once; and the bytes of memory that each of those needs.
ROWS_PER_SLICE, BYTES_PER_ROW = 1_500_000, 200
CELLS_PER_SLICE, BYTES_PER_CELL = 8_000_000, 50
#: Bitmaps may take this share of a thread's memory.
BITMAP_MEMORY_SHARE = 1 / 8

#: Heads with more bits than this, on average, are quicker to merge than to take apart into pairs.
SPARSE_HEAD_BITS = 6
#: Bitmaps repay their making from this many distinct heads: in all, and for the average prefix.
BITMAP_ROWS, BITMAP_ROWS_PER_PREFIX = 20_000, 400
#: Rows with tails are considered for bitmaps from this many entries on.
BITMAP_ENTRIES = 200_000
#: A pair that is laid out and counted costs as much as this many bits of a bitmap.
BITS_PER_PAIR = 100
#: Giving a prefix rows of its own costs about as much as counting this many candidates by bitmaps,
#: in its own chunks and in this many more. So a prefix with few chunks seldom leaves them.
OWN_ROWS_CANDIDATES, OWN_ROWS_CHUNKS = 3000, 64
#: What narrowing costs, where counting a candidate in one chunk costs 1: for the prefix, for each
#: chunk that it had, and for each bitmap that it gets.
NARROWING_PREFIX, NARROWING_CHUNK, NARROWING_BITMAP = 20_000, 40, 12
#: It is tried only if the prefix is in at most this share of the rows. Above that the estimates are
#: too hopeful, since merged rows hold a common prefix more often than baskets do.
NARROWING_SHARE = 1 / 3
#: The candidates that a prefix will lead to are estimated for this many levels.
LEVELS_FORESEEN = 7


class Planner:
    """Makes the kernels for one search."""

    def __init__(self, store: Store, search: Search) -> None:
        self.store, self.search = store, search
        self.rows_per_slice = min(ROWS_PER_SLICE, store.memory_per_thread // BYTES_PER_ROW)
        # A row that is only stored takes half the memory of one that is joined and grouped.
        self.stored_rows = 2 * self.rows_per_slice
        self.bitmap_bits = int(8 * BITMAP_MEMORY_SHARE * store.memory_per_thread)
        self.cells_per_slice = min(CELLS_PER_SLICE, store.memory_per_thread // BYTES_PER_CELL)

    def kernels(self, rows: Rows, level: Level) -> Generator[Kernel, None, None]:
        """Kernels that between them extend the whole level. Each lasts until the next is made."""
        if not level.rank.any():
            return
        match rows:
            case PlainRows():
                yield from self._for_plain_rows(rows, level)
            case BlockRows():
                yield from self._after_pairs(rows, level)
            case BitmapRows():
                yield from self._after_bitmaps(rows, level)
            case HeadRows():  # these only ever get fewer
                yield HeadKernel(self.store, rows, level, self.rows_per_slice)

    def _for_plain_rows(self, rows: PlainRows, level: Level) -> Iterator[Kernel]:
        """Search the heads on their own where that pays, and then whatever remains."""
        if not self._heads_go_first(rows, level):
            yield from self._for_remainder(rows, level, first_slot=0)
            return
        heads = level.where(level.slot < HEAD_BITS)
        yield from self._for_heads(merged_heads(rows.relation, heads), rows.baskets, heads)
        yield from self._for_remainder(rows, level, first_slot=HEAD_BITS)

    def _heads_go_first(self, rows: PlainRows, level: Level) -> bool:
        in_head = level.slot < HEAD_BITS
        baskets = rows.baskets[np.unique(level.prefix)].sum()
        dense = level.count[in_head].sum() > SPARSE_HEAD_BITS * baskets
        # The heads have the highest counts, so they soonest raise the threshold of top-k.
        return bool(dense or in_head.all() or self.search.scope.top_k)

    def _for_remainder(self, rows: PlainRows, level: Level, first_slot: int) -> Iterator[Kernel]:
        """Extend the itemsets from a slot on: the dense ones by bitmaps, and the others by pairs.

        Siblings go in the order of their slots here. An itemset in a head slot then has only head
        slots before it, so if the heads went first, all that lies below it is done.
        """
        by_slot = level.where(self.search.worth_extending(level)).by_slot()
        to_extend = by_slot.slot >= first_slot
        if by_slot.count[to_extend].sum() >= BITMAP_ENTRIES:
            dense = self._dense_slots(rows, by_slot, to_extend)
            if dense.any():
                yield self._bitmaps_with_tails(rows, by_slot, dense)
                to_extend &= ~dense & self.search.worth_extending(by_slot)
        if to_extend.any():
            yield PairKernel(self.store, rows, by_slot, to_extend, self.cells_per_slice)

    def _for_heads(self, merged: Sql, baskets: Ints, level: Level) -> Iterator[Kernel]:
        """Heads that are still many after merging take bitmaps."""
        if not level.rank.any():
            return
        with self.store.scratch(merged) as table:
            sizes = rows_by_prefix(self.store, table, len(baskets))
            level = level.where(sizes[level.prefix] > 0)
            enough = max(BITMAP_ROWS, BITMAP_ROWS_PER_PREFIX * np.count_nonzero(sizes))
            if sizes.sum() < enough or not self._bitmaps_fit(sizes, HEAD_BITS):
                rows = HeadRows(baskets, table, sizes)
                yield HeadKernel(self.store, rows, level, self.rows_per_slice)
                return
            chunks = Chunks.of_rows(self.store, table, level.slot, len(baskets))
        yield BitmapKernel(BitmapRows.of(baskets, chunks), level, self.rows_per_slice)

    def _after_pairs(self, rows: BlockRows, level: Level) -> Iterator[Kernel]:
        """Each prefix gets rows of its own: heads alone, if its extensions fit in one."""
        in_a_head = level.where((level.width > 1) & (level.width <= HEAD_BITS))
        if len(in_a_head):
            with rows.project(in_a_head) as projected:
                merged = step("mining/merge_whole_heads", rows=projected)
                yield from self._for_heads(merged, rows.baskets, in_a_head.reslotted())
        for wide in self._in_parts(rows, level.where(level.width > HEAD_BITS), self.stored_rows):
            with (
                rows.project(wide) as projected,
                self.store.scratch(step("mining/plain_rows", rows=projected)) as table,
            ):
                yield from self._for_plain_rows(PlainRows(rows.baskets, table), wide.reslotted())

    def _after_bitmaps(self, rows: BitmapRows, level: Level) -> Iterator[Kernel]:
        """A bitmap is as long at any depth, so a prefix with much below it leaves its origin's.

        With very much it gets merged heads. With less, if it is rare, it gets shorter bitmaps.
        """
        candidates = self._candidates_ahead(rows, level)
        chunks = rows.chunks.sizes.take(rows.origin.take(level.prefix))
        deep = candidates * chunks > OWN_ROWS_CANDIDATES * (chunks + OWN_ROWS_CHUNKS)
        deep &= level.width <= HEAD_BITS
        for part in self._in_parts(rows, level.where(deep), self.stored_rows):
            with rows.project(part) as projected:
                merged = step("mining/merge_weighted_heads", rows=projected)
                yield from self._for_heads(merged, rows.baskets, part.reslotted())
        rare = ~deep & _narrowing_pays(rows, level, candidates, chunks)
        for part in self._in_parts(rows, level.where(rare), self._most_rows_to_narrow(rows)):
            yield BitmapKernel(narrowed(rows, part), part, self.rows_per_slice)
        yield BitmapKernel(rows, level.where(~deep & ~rare), self.rows_per_slice)

    def _dense_slots(self, rows: PlainRows, level: Level, among: Flags) -> Flags:
        """The itemsets for which bitmaps are quicker than pairs, if items are independent."""
        sizes = rows_by_prefix(self.store, rows.relation, len(rows.baskets))
        size = np.maximum(sizes[level.prefix], 1)
        # Both costs are in pairs. A bitmap has about one chunk more than its rows would fill.
        by_pairs = level.count / size * sum_before(level.count, level.prefix)
        by_bitmaps = level.rank * (size + CHUNK_ROWS) / BITS_PER_PAIR
        dense = among & (size >= BITMAP_ROWS_PER_PREFIX) & (by_bitmaps < by_pairs)
        saved, making = (by_pairs - by_bitmaps)[dense].sum(), level.count.sum()
        own_sizes = sizes[np.unique(level.prefix[dense])]
        fit = self._bitmaps_fit(own_sizes, len(_slots_up_to(level, dense)))
        return dense & (saved > making) & fit

    def _bitmaps_with_tails(self, rows: PlainRows, level: Level, dense: Flags) -> Kernel:
        prefixes = pa.table({"prefix": np.unique(level.prefix[dense]).astype(np.int32)})
        unmerged = step("mining/unmerged", rows=rows.relation, prefixes=prefixes)
        chunks = Chunks.of_rows(self.store, unmerged, _slots_up_to(level, dense), len(prefixes))
        return BitmapKernel(BitmapRows.of(rows.baskets, chunks), level, self.rows_per_slice, dense)

    def _bitmaps_fit(self, sizes: Ints, slots: int) -> bool:
        """Whether there is memory for the bitmaps of so many slots, for prefixes of these sizes."""
        rows = sizes.sum() + CHUNK_ROWS * np.count_nonzero(sizes)
        return bool(rows * slots <= self.bitmap_bits)

    def _most_rows_to_narrow(self, rows: BitmapRows) -> int:
        """How many rows may get narrowed bitmaps at once."""
        return min(self.stored_rows, self.bitmap_bits // len(rows.chunks.slots))

    def _candidates_ahead(self, rows: Rows, level: Level) -> Floats:
        """For each itemset, about how many candidates its prefix will lead to.

        Extensions are taken for independent. If they are not, a later level will show it.
        """
        prefixes, baskets = len(rows.baskets), np.maximum(rows.baskets, 1)
        width = np.bincount(level.prefix, minlength=prefixes)
        share = sum_by(level.count, level.prefix, prefixes) / np.maximum(width, 1) / baskets
        candidates, combinations = np.zeros(prefixes), width.astype(np.float64)
        for added in range(1, min(LEVELS_FORESEEN, self.search.max_size - level.size) + 1):
            # If sets of so many extensions are frequent, all sets of one more are candidates.
            combinations *= (width - added) / (added + 1)
            candidates += np.where(baskets * share**added >= self.search.cutoff, combinations, 0)
        return candidates.take(level.prefix)

    def _in_parts(self, rows: Rows, level: Level, most_rows: int) -> Iterator[Level]:
        """A level, in parts whose prefixes have about `most_rows` between them."""
        prefixes, starts = np.unique(level.prefix, return_index=True)
        edges = np.append(starts, len(level))
        for some in slices(rows.baskets[prefixes], most_rows):
            part = level.take(np.arange(edges[some.start], edges[some.stop]))
            if self.search.worth_extending(part).any():
                yield part


def _narrowing_pays(rows: BitmapRows, level: Level, candidates: Floats, chunks: Ints) -> Flags:
    """For each itemset, whether shorter bitmaps for its prefix would save more than they cost."""
    share = rows.share.take(level.prefix)
    own_chunks = np.ceil(chunks * share)
    cost = NARROWING_PREFIX + NARROWING_CHUNK * chunks + NARROWING_BITMAP * own_chunks * level.width
    return (share <= NARROWING_SHARE) & (candidates * (chunks - own_chunks) > cost)


def _slots_up_to(level: Level, chosen: Flags) -> Ints:
    """The slots that are needed to extend the `chosen` of a level that is in the order of slots."""
    return np.unique(level.slot[level.slot <= level.slot[chosen].max(initial=0)])
