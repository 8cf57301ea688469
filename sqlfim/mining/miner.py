"""Finds the frequent itemsets of many roots at once.

A root is any group of baskets with a threshold of its own: a dataset, a samplet, a segment or a
batch. Baskets come as a relation (root, head, tail), with roots numbered from 0.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sqlfim.errors import LimitError
from sqlfim.mining.levels import extend, ranks, sum_before, sum_by
from sqlfim.mining.search import EVERYTHING, NEVER, Scope, Search
from sqlfim.mining.tree import multiplicity
from sqlfim.mining.walk import explore
from sqlfim.packing import Array
from sqlfim.store.steps import Sql
from sqlfim.store.store import Store


@dataclass(frozen=True)
class Mined:
    """What the miner found."""

    #: (root, codes, count). Codes are rising.
    itemsets: pa.Table
    #: Whether each root was given up, to keep the whole within `limit`. The largest go first.
    skipped: Array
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
    item_counts: Array | None = None,
) -> Mined:
    """The itemsets of each root that reach its `min_counts`, given its `totals` of baskets.

    `item_counts`, by code, spare a single root the counting of its items.
    """
    search = _Frequent(store, np.broadcast_to(min_counts, np.size(totals)), scope)
    explore(store, search, baskets, np.atleast_1d(totals), item_counts)
    return search.family()


class _Frequent(Search):
    """The search that keeps what reaches a root's threshold."""

    def __init__(self, store: Store, min_counts: Array, scope: Scope) -> None:
        super().__init__(scope)
        self.store = store
        self.min_counts = np.maximum(min_counts, 1).astype(np.int64)
        self.sizes = np.zeros(len(min_counts))
        self.best = np.zeros(0, [("root", np.int32), ("count", np.int64), ("ways", np.float64)])

    @property
    def floor(self) -> int:
        return int(self.min_counts.min(initial=NEVER))

    def alive(self, level: Array) -> Array:
        return super().alive(level.compress(level["count"] >= self.min_counts[level["root"]]))

    def start(self, totals: Array) -> Array:
        roots = super().start(totals)
        if self.scope.included:
            self._account(roots[roots["count"] >= self.min_counts])
        return roots

    def grow(self, prefixes: Array, found: Array) -> Array:
        found = extend(prefixes, self.allowed(prefixes, found))
        wanted = found["count"] >= self.min_counts[found["root"]]
        level = found.compress(wanted & (found["size"] <= self.max_size))

        # Perfect extensions sort first among their siblings, each of which may then add them.
        above = prefixes.take(level["prefix"])
        perfect = level["count"] == above["count"]
        if self.apart:
            perfect &= ~self.apart.from_a_sibling(level["prefix"], level["item"], perfect)
            order = np.lexsort((~perfect, level["prefix"]))
            level, perfect = level.take(order), perfect[order]
        level["id"] = self.tree.nodes + np.arange(len(level))
        before = sum_before(perfect.astype(np.int64), level["prefix"])
        first = level["id"] - ranks(level)
        level["implied"] = np.where(before > 0, first + before - 1, above["implied"])
        level["optional"] = above["optional"] + before

        self.tree.add(level)
        self._account(level)
        return self.alive(level.compress(~perfect))

    def family(self) -> Mined:
        if self.scope.top_k is not None:  # only now is it known which ties stay
            last = np.full(len(self.sizes), NEVER - 1)
            np.minimum.at(last, self.best["root"], self.best["count"])
            self.min_counts = np.maximum(self.min_counts, last)
            self.sizes = sum_by(self.best["ways"], self.best["root"], len(self.sizes))
            self._keep_within_limit()
        itemsets = self.tree.listed(self.min_counts, self.max_size, every=not self.scope.condensed)
        return Mined(itemsets, self.min_counts == NEVER, self.scope.max_itemsets)

    def _account(self, level: Array) -> None:
        """Count the new itemsets before they are listed, so that too many cost nothing."""
        ways = np.ones(len(level)) if self.scope.condensed else multiplicity(level, self.max_size)
        if self.scope.top_k is None:
            self.sizes += sum_by(ways, level["root"], len(self.sizes))
        else:
            ways = multiplicity(level, self.max_size, self.scope.min_size)
            self._raise_thresholds(level.compress(ways > 0), ways[ways > 0], self.scope.top_k)
        self._keep_within_limit()
        self.store.report(f"Mining: {int(self.sizes.sum()):,} itemsets so far")

    def _keep_within_limit(self) -> None:
        while self.sizes.sum() > self.scope.max_itemsets:
            largest = self.sizes.argmax()
            self.min_counts[largest], self.sizes[largest] = NEVER, 0

    def _raise_thresholds(self, level: Array, ways: Array, k: int) -> None:
        new = np.zeros(len(level), self.best.dtype)
        new["root"], new["count"], new["ways"] = level["root"], level["count"], ways
        best = np.concatenate([self.best, new])
        best = best[np.lexsort((-best["count"], best["root"]))]
        capped = np.minimum(best["ways"], k)
        enough = best[sum_before(capped, best["root"]) + capped >= k]
        np.maximum.at(self.min_counts, enough["root"], enough["count"])
        self.best = best[best["count"] >= self.min_counts[best["root"]]]
        self.sizes = sum_by(np.ones(len(self.best)), self.best["root"], len(self.sizes))
