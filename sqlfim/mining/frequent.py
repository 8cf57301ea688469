"""The search for frequent itemsets, within a limit on their number."""

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import sum_before, sum_by
from sqlfim.mining.levels import Extensions, Level
from sqlfim.mining.search import NEVER, Scope, Search
from sqlfim.packing import Flags, Ints
from sqlfim.store.store import Store


class Frequent(Search):
    """Keeps what reaches a root's threshold."""

    def __init__(self, store: Store, min_counts: Ints, scope: Scope) -> None:
        super().__init__(scope, len(min_counts))
        self.store = store
        #: By root: its threshold, which is `NEVER` once it is given up; and its itemsets so far.
        self.min_counts = np.maximum(min_counts, 1).astype(np.int64)
        self.itemsets = np.zeros(len(min_counts))

    @property
    def cutoff(self) -> int:
        return int(self.min_counts.min(initial=NEVER))

    def worth_extending(self, level: Level) -> Flags:
        return super().worth_extending(level) & self._frequent(level)

    @property
    def given_up(self) -> Flags:
        return self.min_counts == NEVER

    def listed(self) -> pa.Table:
        """The answer, as (root, codes, count). This ends the search."""
        tree, nodes = self.tree, np.flatnonzero(self.tree.reaching(self.min_counts))
        expanded = tree.with_whole_chains if self.scope.condensed else tree.with_each_subset
        return tree.listed(expanded(nodes, self.max_size))

    def _frequent(self, level: Level) -> Flags:
        return level.count >= self.min_counts.take(level.root)

    def _start(self, totals: Ints) -> Level:
        start = super()._start(totals)
        if self.scope.included:
            self._account(start.where(self._frequent(start)))
        return start

    def _wanted(self, prefixes: Level, found: Extensions) -> Flags:
        return found.count >= self.min_counts.take(prefixes.root).take(found.prefix)

    def _keep(self, prefixes: Level, found: Extensions) -> Level:
        """Perfect extensions come first among their siblings, and are not searched."""
        found = found.take(found.sibling_order())
        perfect = found.count == prefixes.count.take(found.prefix)
        if self.apart:
            perfect &= ~self.apart.from_a_sibling(found.prefix, found.item, perfect)
            order = np.lexsort((~perfect, found.prefix))
            found, perfect = found.take(order), perfect.take(order)
        level = self._record(prefixes, found)

        # Each itemset may add any of the perfect siblings before it.
        perfect_before = sum_before(perfect.astype(np.int32), level.prefix)
        heirs = np.flatnonzero(perfect_before)
        first_sibling = level.node[heirs] - level.rank[heirs]
        inherited = perfect_before[heirs]
        self.tree.chain(level.node[heirs], first_sibling + inherited - 1, inherited)
        self._account(level)
        return level.where(~perfect)

    def _account(self, level: Level) -> None:
        """Count the new itemsets before they are listed, so that too many cost nothing."""
        if self.scope.condensed:
            self.itemsets += np.bincount(level.root, minlength=len(self.itemsets))
        else:
            ways = self.tree.itemsets_in(level.node, 1, self.max_size)
            self.itemsets += sum_by(ways, level.root, len(self.itemsets))
        self._keep_within_limit()

    def _keep_within_limit(self) -> None:
        while self.itemsets.sum() > self.scope.max_itemsets:
            largest = self.itemsets.argmax()
            self.min_counts[largest], self.itemsets[largest] = NEVER, 0
        self.store.report(f"Mining: {int(self.itemsets.sum()):,} itemsets so far")
