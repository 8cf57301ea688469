"""VISTA's samplets: equal stretches of one random order, which are mined several at a time."""

from dataclasses import replace
from math import floor, sqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.mining.counter import count
from sqlfim.mining.miner import Mined, mine, too_many_itemsets
from sqlfim.sampling.order import Order
from sqlfim.store.steps import step

#: The most samplets that are mined in one pass, and committed together.
SAMPLETS_AT_ONCE = 10
#: An itemset with a majority hardly ever falls this many standard deviations short of a vote.
MARGIN = 4.5
#: Mining down to that margin is cheap while there are this many baskets for each itemset.
BASKETS_PER_ITEMSET = 20


class Samplets:
    """Mines samplets of `size` baskets at `min_count`, and at last counts a family in all of them.

    Where it is cheap, it mines a margin deeper and keeps those counts. The last step can then add
    them up, and need not read the baskets again. The answers are the same either way.
    """

    def __init__(self, order: Order, size: int, min_count: int) -> None:
        self.order, self.size, self.min_count = order, size, min_count
        self.store, self.scope = order.store, order.selection.scope
        self._at_once = SAMPLETS_AT_ONCE
        self._deeper_count = floor(min_count - MARGIN * sqrt(min_count))
        self._goes_deeper = self._deeper_count >= min_count / 2
        self._kept: list[pa.Table] = []

    def mine(self, first: int, at_most: int) -> tuple[pa.Table, int]:
        """The frequent (root, codes, count) of some samplets from the `first` on, and how many."""
        while True:
            many = min(self._at_once, at_most)
            if self._goes_deeper:
                cheap = many * self.size // BASKETS_PER_ITEMSET
                mined = self._mine(first, many, self._deeper_count, cheap)
                if not mined.skipped.any():
                    self._kept.append(mined.itemsets)
                    return mined.itemsets.filter(pc.field("count") >= self.min_count), many
                self._goes_deeper, self._kept = False, []
            mined = self._mine(first, many, self.min_count, self.scope.max_itemsets)
            if not mined.skipped.any():
                return mined.itemsets, many
            if many == 1:
                raise too_many_itemsets(mined.limit)
            self._at_once = many // 2  # the limit holds for each samplet, and not for their sum

    def count(self, family: pa.ChunkedArray, samplets: int) -> pa.Table:
        """A family's (root, codes, count) in the first so many samplets, taken as one root."""
        if self._kept:
            mined, wanted = pa.concat_tables(self._kept), pa.table({"codes": family})
            sums = step("sampling/sum_samplets", mined=mined, family=wanted, samplets=samplets)
            if len(complete := self.store.arrow(sums)) == len(family):
                return complete
        self.store.report(f"Counting the majority on {samplets * self.size:,} baskets")
        baskets = self.order.baskets(0, samplets * self.size)
        return count(self.store, baskets, family, scope=self.scope).drop_columns("member")

    def _mine(self, first: int, many: int, min_count: int, limit: int) -> Mined:
        baskets = self.order.baskets(first * self.size, (first + many) * self.size, self.size)
        scope = replace(self.scope, max_itemsets=min(limit, self.scope.max_itemsets))
        return mine(self.store, baskets, np.full(many, self.size), min_count, scope)
