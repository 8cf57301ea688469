"""Bounds how much any itemset of the negative border has gained since a window was last mined."""

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import sum_before
from sqlfim.mining.keys import keys_of
from sqlfim.packing import Array

#: Border itemsets share this many tallies, by a hash of their codes. Sharing only raises the bound.
TALLIES = 1 << 18


class BorderGains:
    """The tallies are never stored: only their highest is, as part of the window's ceiling.

    So it is always safe to start again with new ones, which takes all to be level with the highest.
    """

    def __init__(self) -> None:
        self._tallies = np.zeros(TALLIES, np.int64)
        self._highest = 0

    def add(self, codes: pa.ChunkedArray, batch: Array, gains: Array, batches: int) -> Array:
        """Add each itemset's gain in a batch. Gives how far the highest has risen by each batch."""
        tally = (keys_of(codes) % TALLIES).astype(np.intp)
        order = np.lexsort((batch, tally))
        tally, batch, gains = tally[order], batch[order], gains[order]
        reached = self._tallies[tally] + sum_before(gains, tally) + gains
        np.add.at(self._tallies, tally, gains)

        highest = np.full(batches, self._highest)
        np.maximum.at(highest, batch, reached)
        highest = np.maximum.accumulate(highest)
        before, self._highest = self._highest, int(highest[-1])
        return np.asarray(highest - before)
