"""Gives each candidate of the pair kernel a number, its cell, for SQL to group by."""

from collections.abc import Iterator

import numpy as np

from sqlfim.mining.blocks import entries_above
from sqlfim.mining.levels import Level
from sqlfim.packing import Ints


class Cells:
    """Each of some itemsets has a cell for each of its earlier siblings, in one unbroken range.

    A cell is the itemset's own base plus the sibling's number, so one addition lays out a pair.
    """

    def __init__(self, level: Level, places: Ints) -> None:
        numbers = places + 1
        self._ends = np.cumsum(level.rank[places])
        self.total = int(self._ends.max(initial=0))
        #: The shortest type that holds them, from 16 bits on.
        self.kind = np.promote_types(np.min_scalar_type(self.total), np.uint16)
        # An itemset's last cell is for the sibling whose number is one less than its own.
        self._bases = self._ends - numbers
        self._chosen = np.zeros(len(level) + 1, bool)
        self._chosen[numbers] = True
        # Bases under 0 wrap around in the short type, and the sums wrap back.
        self._base_by_number = np.zeros(len(level) + 1, self.kind)
        self._base_by_number[numbers] = self._bases.astype(self.kind)

    def of(self, itemset: Ints, sibling_number: Ints) -> Ints:
        """The cells of some candidates. An `itemset` is counted among those that have cells."""
        return self._bases[itemset] + sibling_number

    def candidates(self, cells: Ints) -> tuple[Ints, Ints]:
        """The inverse of `of`."""
        cells = cells.astype(np.int64)
        itemset = self._ends.searchsorted(cells, "right")
        return itemset, cells - self._bases[itemset]

    def in_block(self, block: Ints, at_least: int) -> Iterator[tuple[Ints, Ints]]:
        """As `entries_above`, with cells in place of the entries."""
        for numbers, above in entries_above(block, self._chosen, at_least):
            bases = self._base_by_number.take(numbers)
            yield numbers, np.add(above, bases, dtype=self.kind, casting="unsafe")
