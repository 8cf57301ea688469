"""A level's rows as matrices, in which the pairs of thousands of rows are one array operation."""

from collections.abc import Iterator
from itertools import starmap

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import Index, ranks, sum_by
from sqlfim.packing import Array, bits, flat
from sqlfim.store.flow import Spool, mapped
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store

ROWS_PER_BATCH = 1 << 17
ENTRIES_PER_BLOCK = 1 << 19
PAIRS_PER_BLOCK = 1 << 23
LONG_ROW = 1000


class Blocks:
    """Each column of a block is a row: the rising numbers of its itemsets, and then zeros.

    The level is sorted by slot under each prefix, and numbered from 1. A row is left out if it
    holds no pair, or, with `tailed_only`, nothing in its tail.
    """

    def __init__(self, store: Store, rows: Sql, level: Array, tailed_only: bool) -> None:
        prefix, slot = level["prefix"], level["slot"]
        #: By number: how many siblings come before it.
        self.ranks = np.append(0, ranks(level))
        self._kind, self._tailed_only = np.min_scalar_type(len(level)), tailed_only
        # One more prefix and one more slot stand for all those that the level lacks.
        self._prefixes, self._width = int(prefix.max()) + 2, int(slot.max()) + 2
        self._masks = sum_by(bits(slot), prefix, self._prefixes)
        self._before = np.searchsorted(prefix, np.arange(self._prefixes)).astype(self._kind)
        index = Index(self._places(prefix, slot), self._prefixes * self._width)
        self._number = index.mapping(np.arange(1, len(level) + 1, dtype=self._kind), missing=0)
        self._spool = Spool(store.path)
        with store.batches(step("mining/rows", rows=rows), ROWS_PER_BATCH) as batches:
            self._spooled = [
                (self._spool.add(block.data), block.nbytes, len(block))
                for blocks in mapped(self._blocks, batches, store.threads)
                for block in blocks
            ]
        #: By number: about how many pairs it makes with those before it in a row.
        self.pairs = self._pairs(np.append(0, level["count"]))

    def __iter__(self) -> Iterator[Array]:
        return starmap(self._read, self._spooled)

    def _read(self, start: int, size: int, height: int) -> Array:
        return np.frombuffer(self._spool.read(start, size), self._kind).reshape(height, -1)

    def _pairs(self, counts: Array) -> Array:
        """By the average row, but for the very long ones, which rare items may be in alone."""
        entries, pairs, in_long = 1, 0, np.zeros(len(counts), np.int64)
        for start, size, height in self._spooled:
            if height < LONG_ROW:
                entries, pairs = entries + size, pairs + size * height // 2
            else:
                np.add.at(in_long, self._read(start, size, height), np.arange(height)[:, None])
        estimate: Array = counts * (pairs // entries + 1) + in_long
        return estimate

    def numbers(self, prefix: Array, slot: Array) -> Array:
        return self._number(self._places(prefix, slot)).astype(np.intp)

    def _places(self, prefix: Array, slot: Array) -> Array:
        places: Array = prefix.astype(np.int64) * self._width + slot
        return places

    def _blocks(self, rows: pa.RecordBatch) -> list[Array]:
        """Rows of like sizes go together, the longest first, so that there are few zeros."""
        prefix = np.minimum(rows["prefix"].to_numpy(), self._prefixes - 1, dtype=np.intp)
        heads = rows["head"].to_numpy() & self._masks.take(prefix)
        tails, ends = self._numbered(prefix, rows["tail"])
        lengths = np.diff(ends, prepend=0)
        sizes = (np.bitwise_count(heads) + lengths) * (lengths >= self._tailed_only)
        sizes = sizes.astype(np.min_scalar_type(sizes.max(initial=0)))
        order = sizes.argsort(kind="stable")[np.count_nonzero(sizes < 2) :][::-1]
        blocks = []
        while len(order):
            height = int(sizes[order[0]])
            width = max(min(ENTRIES_PER_BLOCK, 2 * PAIRS_PER_BLOCK // height) // height, 1)
            part, order = order[:width], order[width:]
            size, head = sizes.take(part), heads.take(part)
            place = np.arange(height, dtype=sizes.dtype)[:, None]
            block = tails.take((ends.take(part) - size).astype(np.intp) + place, mode="clip")
            block *= (place >= np.bitwise_count(head)) & (place < size)
            self._add_heads(block, prefix.take(part), head)
            blocks.append(block)
        return blocks

    def _numbered(self, prefix: Array, tails: pa.Array) -> tuple[Array, Array]:
        """The numbers of the tails' entries that are in the level, and where each tail's end."""
        lengths, slots = flat(tails)
        places = np.minimum(slots, self._width - 1)
        if prefix.any():
            places = places + np.repeat(prefix * self._width, lengths)
        numbers = np.append(self._number(places), self._kind.type(1))  # so that one is known
        known = numbers > 0
        passed = np.zeros(len(numbers) + 1, np.int32)
        np.cumsum(known, out=passed[1:])
        return numbers.compress(known), passed.take(np.cumsum(lengths))

    def _add_heads(self, block: Array, prefix: Array, heads: Array) -> None:
        """Put the number of each head's lowest bit in the first place, and so on."""
        masks, before = self._masks.take(prefix), self._before.take(prefix)
        sizes = np.bitwise_count(heads)
        for place in range(sizes.max()):
            less = heads - np.uint64(1)
            block[place] += (before + np.bitwise_count((heads ^ less) & masks)) * (place < sizes)
            heads &= less


def meetings(block: Array, chosen: Array, earlier: int) -> Iterator[tuple[Array, Array]]:
    """In each place with some `earlier` ones: the `chosen` numbers, and all that is before them."""
    for place in range(earlier, len(block)):
        columns = np.flatnonzero(chosen.take(block[place]))
        if not len(columns):
            continue
        upper = block[: place + 1]
        unbroken = columns[-1] == len(columns) - 1
        met = upper[:, : len(columns)] if unbroken else upper.take(columns, axis=1)
        yield met[-1], met[:-1]
