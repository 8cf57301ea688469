"""A level's rows as matrices, in which the pairs of thousands of rows are one array operation.

The level's itemsets are numbered from 1. A block has a column for each row, which holds the rising
numbers of the itemsets that the row has, and then zeros.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import shortest, sum_by
from sqlfim.mining.index import mapping
from sqlfim.mining.levels import Level
from sqlfim.packing import Flags, Ints, Words, bits, flat
from sqlfim.store.flow import Spool, mapped
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store

ROWS_PER_BATCH = 1 << 17
#: A block has at most so many entries, and its columns make at most so many pairs.
ENTRIES_PER_BLOCK, PAIRS_PER_BLOCK = 1 << 19, 1 << 23
#: A row with this many entries says nothing about the average one.
LONG_ROW = 1000


class _Spooled(NamedTuple):
    start: int
    nbytes: int
    height: int


class Blocks:
    """The blocks for a level that is in the order of slots. They can be read many times.

    A row is left out if it holds no pair, or, with `tailed_only`, nothing in its tail.
    """

    def __init__(self, store: Store, rows: Sql, level: Level, tailed_only: bool) -> None:
        self._level, self._least_tail = level, int(tailed_only)
        self._kind = np.min_scalar_type(len(level))
        # One more prefix and one more slot stand for all those that the level lacks.
        self._prefixes, self._slots = int(level.prefix.max()) + 2, int(level.slot.max()) + 2
        #: By prefix: the head bits of its itemsets, and how many itemsets come before those.
        self._masks = sum_by(bits(level.slot), level.prefix, self._prefixes)
        self._before = level.prefix.searchsorted(np.arange(self._prefixes)).astype(self._kind)
        self._number = mapping(
            keys=self._key(level.prefix, level.slot),
            values=np.arange(1, len(level) + 1, dtype=self._kind),
            missing=0,
            limit=self._prefixes * self._slots,
        )
        self._spool = Spool(store.path)
        with store.batches(step("mining/plain_rows", rows=rows), ROWS_PER_BATCH) as batches:
            self._spooled = [
                _Spooled(self._spool.add(block.data), block.nbytes, len(block))
                for blocks in mapped(self._blocks, batches, store.threads)
                for block in blocks
            ]

    def __iter__(self) -> Iterator[Ints]:
        return map(self._read, self._spooled)

    def numbers(self, prefix: Ints, slot: Ints) -> Ints:
        """The numbers of the itemsets that have these prefixes and slots."""
        return self._number(self._key(prefix, slot)).astype(np.intp)

    def pairs_expected(self) -> Ints:
        """For each itemset, about how many pairs it makes with the entries above it in a column.

        That goes by the average row, but for the very long ones, which may be all that has an item.
        """
        entries, pairs, in_long_rows = 1, 0, np.zeros(len(self._level) + 1, np.int64)
        for block in self._spooled:
            if block.height < LONG_ROW:
                own_entries = block.nbytes // self._kind.itemsize
                entries += own_entries
                pairs += own_entries * block.height // 2
            else:
                np.add.at(in_long_rows, self._read(block), np.arange(block.height)[:, None])
        return self._level.count * (pairs // entries + 1) + in_long_rows[1:]

    def _read(self, block: _Spooled) -> Ints:
        entries = np.frombuffer(self._spool.read(block.start, block.nbytes), self._kind)
        return entries.reshape(block.height, -1)

    def _key(self, prefix: Ints, slot: Ints) -> Ints:
        return prefix.astype(np.int64) * self._slots + slot

    def _blocks(self, rows: pa.RecordBatch) -> list[Ints]:
        """Rows of like sizes go together, the longest first, so that there are few zeros."""
        prefix = np.minimum(rows["prefix"].to_numpy(), self._prefixes - 1, dtype=np.intp)
        heads = rows["head"].to_numpy() & self._masks.take(prefix)
        tails, tail_ends = self._numbered_tails(prefix, rows["tail"])
        tail_sizes = np.diff(tail_ends, prepend=0)
        sizes = np.where(tail_sizes >= self._least_tail, np.bitwise_count(heads) + tail_sizes, 0)
        sizes = shortest(sizes)
        without_a_pair = np.count_nonzero(sizes < 2)
        waiting = sizes.argsort(kind="stable")[without_a_pair:][::-1]
        blocks = []
        while len(waiting):
            height = int(sizes[waiting[0]])
            columns = max(min(ENTRIES_PER_BLOCK // height, 2 * PAIRS_PER_BLOCK // height**2), 1)
            taken, waiting = waiting[:columns], waiting[columns:]
            head = heads.take(taken)
            block = _tails_in_place(tails, tail_ends.take(taken), head, sizes.take(taken))
            self._add_heads(block, prefix.take(taken), head)
            blocks.append(block)
        return blocks

    def _numbered_tails(self, prefix: Ints, tails: pa.Array) -> tuple[Ints, Ints]:
        """The numbers of the tails' entries that are in the level, and where each tail's end."""
        lengths, slots = flat(tails)
        keys = np.minimum(slots, self._slots - 1)
        if prefix.any():
            keys = keys + np.repeat(prefix * self._slots, lengths)
        # The last number belongs to no tail. It is there because `take` refuses an empty array.
        numbers = np.append(self._number(keys), self._kind.type(1))
        in_level = numbers > 0
        kept_before = np.zeros(len(numbers) + 1, np.int32)
        np.cumsum(in_level, out=kept_before[1:])
        return numbers.compress(in_level), kept_before.take(np.cumsum(lengths))

    def _add_heads(self, block: Ints, prefix: Ints, heads: Words) -> None:
        """Put the number of each head's lowest bit in the first place, and so on."""
        masks, before = self._masks.take(prefix), self._before.take(prefix)
        sizes = np.bitwise_count(heads)
        for place in range(sizes.max()):
            # Taking 1 from a word flips its lowest bit and all the zeros below that.
            less_one = heads - np.uint64(1)
            up_to_lowest_bit = heads ^ less_one
            # Siblings are numbered by their slots, so this counts them up to that bit's own.
            numbers = before + np.bitwise_count(masks & up_to_lowest_bit)
            has_a_bit_left = place < sizes
            block[place] += numbers * has_a_bit_left
            heads &= less_one


def _tails_in_place(tails: Ints, tail_ends: Ints, heads: Words, sizes: Ints) -> Ints:
    """A block with each row's tail where it belongs, and zeros elsewhere. The first is the longest.

    `tails` are end to end. Each column is cut from them so that its own tail ends at its size, and
    then the neighbours' entries are cleared. For a row with two head bits and the tail (7, 9):

        cut   cleared
         5       0     <- room for the head's numbers
         8       0
         7       7
         9       9
         6       0     <- past its size
    """
    place = np.arange(sizes[0], dtype=sizes.dtype)[:, None]
    cut = tails.take((tail_ends - sizes).astype(np.intp) + place, mode="clip")
    cut *= (place >= np.bitwise_count(heads)) & (place < sizes)
    return cut


def entries_above(block: Ints, chosen: Flags, at_least: int) -> Iterator[tuple[Ints, Ints]]:
    """Each time that a `chosen` number has `at_least` entries above it: it, and those entries.

    They come a line of the block at a time, as an array of numbers and a matrix of columns.
    """
    for place in range(at_least, len(block)):
        columns = np.flatnonzero(chosen.take(block[place]))
        if not len(columns):
            continue
        upper = block[: place + 1]
        are_the_first = columns[-1] == len(columns) - 1  # and so need no copying
        found = upper[:, : len(columns)] if are_the_first else upper.take(columns, axis=1)
        yield found[-1], found[:-1]
