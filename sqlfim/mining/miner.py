"""Finds the frequent itemsets of many roots at once.

A root is any group of baskets with a threshold of its own: a dataset, a samplet, a segment or a
batch. Baskets come as a relation (root, head, tail), with roots numbered from 0.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sqlfim.errors import LimitError
from sqlfim.mining.arrays import sum_before, sum_by
from sqlfim.mining.levels import Extensions, Level
from sqlfim.mining.search import EVERYTHING, NEVER, Scope, Search
from sqlfim.mining.walk import explore
from sqlfim.packing import Flags, Ints
from sqlfim.store.steps import Sql
from sqlfim.store.store import Store


@dataclass(frozen=True)
class Mined:
    """What the miner found."""

    #: (root, codes, count). Codes are rising.
    itemsets: pa.Table
    #: Whether each root was given up, to keep the whole within `limit`. The largest go first.
    skipped: Flags
    limit: int

    def complete(self) -> pa.Table:
        """The itemsets, for a caller that can do without no root."""
        if self.skipped.any():
            raise too_many_itemsets(self.limit)
        return self.itemsets


def too_many_itemsets(limit: int) -> LimitError:
    return LimitError(
        f"There are more than {limit:,} itemsets. Use a higher --min-support, --max-size, "
        "--only closed or maximal, or --top-k; or raise --max-itemsets."
    )


def mine(
    store: Store,
    baskets: Sql,
    totals: ArrayLike,
    min_counts: ArrayLike,
    scope: Scope = EVERYTHING,
    item_counts: Ints | None = None,
) -> Mined:
    """The itemsets of each root that reach its `min_counts`, given its `totals` of baskets.

    `item_counts`, by code, spare a single root the counting of its items.
    """
    kind = _Frequent if scope.top_k is None else _MostFrequent
    search = kind(store, np.broadcast_to(min_counts, np.size(totals)), scope)
    explore(store, search, baskets, np.atleast_1d(totals).astype(np.int64), item_counts)
    return search.answer()


class _Frequent(Search):
    """The search that keeps what reaches a root's threshold."""

    def __init__(self, store: Store, min_counts: Ints, scope: Scope) -> None:
        super().__init__(scope, len(min_counts))
        self.store = store
        #: By root: its threshold, which is `NEVER` once it is given up; and its itemsets so far.
        self.min_counts = np.maximum(min_counts, 1).astype(np.int64)
        self.itemsets = np.zeros(len(min_counts))

    @property
    def floor(self) -> int:
        return int(self.min_counts.min(initial=NEVER))

    def worth_extending(self, level: Level) -> Flags:
        return super().worth_extending(level) & self._frequent(level)

    def answer(self) -> Mined:
        tree, nodes = self.tree, np.flatnonzero(self.tree.reaching(self.min_counts))
        expanded = tree.with_whole_chains if self.scope.condensed else tree.with_each_subset
        itemsets = tree.listed(expanded(nodes, self.max_size))
        return Mined(itemsets, self.min_counts == NEVER, self.scope.max_itemsets)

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


class _MostFrequent(_Frequent):
    """The search that raises each root's threshold as soon as k itemsets reach a higher one."""

    def __init__(self, store: Store, min_counts: Ints, scope: Scope) -> None:
        super().__init__(store, min_counts, scope)
        #: The nodes that reach their root's threshold, and stand for itemsets that are ranked.
        self._leaders: Ints = np.zeros(0, np.int64)

    def answer(self) -> Mined:
        # A root with fewer than k leaders lists down to its last, and one with none lists nothing.
        tree, roots = self.tree, len(self.itemsets)
        last = np.full(roots, NEVER - 1)
        np.minimum.at(last, tree.root.values[self._leaders], tree.count.values[self._leaders])
        self.min_counts = np.maximum(self.min_counts, last)
        # Only now is it known which ties stay, and so whether they are too many.
        nodes = np.flatnonzero(tree.reaching(self.min_counts))
        ways = tree.itemsets_in(nodes, 1, self.max_size)
        self.itemsets = sum_by(ways, tree.root.values[nodes], roots)
        self._keep_within_limit()
        return super().answer()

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
