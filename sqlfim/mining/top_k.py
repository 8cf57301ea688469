"""The search for the k most frequent itemsets, and those that tie with the last."""

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import sum_before, sum_by
from sqlfim.mining.frequent import Frequent
from sqlfim.mining.levels import Level
from sqlfim.mining.search import NEVER, Scope
from sqlfim.packing import Ints
from sqlfim.store.store import Store

#: No count reaches this either, but the root is not taken for one that was given up.
_NOTHING_TO_LIST = NEVER - 1


class TopK(Frequent):
    """Raises each root's threshold as soon as k itemsets reach a higher one."""

    def __init__(self, store: Store, min_counts: Ints, scope: Scope) -> None:
        super().__init__(store, min_counts, scope)
        #: The nodes that reach their root's threshold, and stand for itemsets that are ranked.
        self._leaders: Ints = np.zeros(0, np.int64)

    def listed(self) -> pa.Table:
        # A root with fewer than k leaders lists down to its last, and one with none lists nothing.
        tree, roots = self.tree, len(self.itemsets)
        last = np.full(roots, _NOTHING_TO_LIST)
        np.minimum.at(last, tree.root.values[self._leaders], tree.count.values[self._leaders])
        self.min_counts = np.maximum(self.min_counts, last)
        # Only now is it known which ties stay, and so whether they are too many.
        nodes = np.flatnonzero(tree.reaching(self.min_counts))
        ways = tree.itemsets_in(nodes, 1, self.max_size)
        self.itemsets = sum_by(ways, tree.root.values[nodes], roots)
        self._keep_within_limit()
        return super().listed()

    def _account(self, level: Level) -> None:
        nodes = np.concatenate([self._leaders, level.node])
        root, count = self.tree.root.values[nodes], self.tree.count.values[nodes]
        order = np.lexsort((-count, root))
        nodes, root, count = nodes[order], root[order], count[order]
        # No more than k of a node's itemsets matter, and so their running sum stays exact.
        k = self.scope.top_k or 0
        ranked = np.minimum(self.tree.itemsets_in(nodes, self.scope.min_size, self.max_size), k)
        enough = sum_before(ranked, root) + ranked >= k
        np.maximum.at(self.min_counts, root[enough], count[enough])
        leading = (ranked > 0) & (count >= self.min_counts[root])
        self._leaders = nodes[leading]
        self.itemsets = np.bincount(root[leading], minlength=len(self.itemsets)).astype(np.float64)
        self._keep_within_limit()
