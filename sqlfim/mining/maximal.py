"""The search for a few itemsets that include every maximal one."""

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import Column
from sqlfim.mining.frequent import Frequent
from sqlfim.mining.kernel import Kernel
from sqlfim.mining.levels import Level
from sqlfim.mining.search import Scope
from sqlfim.packing import Flags, Ints
from sqlfim.store.store import Store


class Maximal(Frequent):
    """Looks ahead, as Max-Miner does (Bayardo, 1998).

    If a prefix is frequent with its first few extensions all together, then all that lies below
    those is a subset of that one itemset. It is recorded, and they are settled without a search.
    """

    def __init__(self, store: Store, min_counts: Ints, scope: Scope) -> None:
        super().__init__(store, min_counts, scope)
        self._settled_nodes = Column(np.int64)

    def look_ahead(self, kernel: Kernel) -> Flags:
        if self.apart:  # siblings may then be frequent together, and still no itemset
            return super().look_ahead(kernel)
        level, counts = kernel.level, kernel.count_with_all_earlier(self.cutoff)
        together = counts >= self.min_counts.take(level.root)
        # The count is 0 for a prefix's first sibling, so no run goes on into the next prefix.
        next_too = np.append(together[1:], False)
        last = np.flatnonzero(together & ~next_too)
        self._record_runs(level, last, counts[last])
        settled = together | next_too
        self._settled_nodes.extend(level.node[settled])
        return settled

    def listed(self) -> pa.Table:
        tree = self.tree
        leaves = tree.reaching(self.min_counts) & tree.childless()
        leaves[self._settled_nodes.values] = False
        return tree.listed(tree.with_whole_chains(np.flatnonzero(leaves), self.max_size))

    def _record_runs(self, level: Level, last: Ints, counts: Ints) -> None:
        """Add to the itemsets at the `last` places each of their earlier siblings in turn.

        The nodes on the way get the count of the whole. They have children, so none is listed.
        """
        nodes, place = level.node[last], last
        while len(going_on := np.flatnonzero(level.rank[place] > 0)):
            place, counts = place[going_on] - 1, counts[going_on]
            nodes = self.tree.add(nodes[going_on], level.item[place], counts)
