"""The miner's companion: counts given itemsets, by the same walk."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sqlfim.mining.arrays import Column
from sqlfim.mining.heads import rows_by_prefix
from sqlfim.mining.index import MISSING, Index
from sqlfim.mining.keys import keys_of, scatter
from sqlfim.mining.levels import Extensions, Level
from sqlfim.mining.search import EVERYTHING, NEVER, Scope, Search
from sqlfim.mining.walk import explore
from sqlfim.packing import Flags, Ints, Keys, flat
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


def count(
    store: Store,
    baskets: Sql,
    family: pa.Array | pa.ChunkedArray,
    roots: int = 1,
    border_from: ArrayLike = NEVER,
    scope: Scope = EVERYTHING,
) -> pa.Table:
    """Count a family in each root of (root, head, tail), as (root, codes, count, member).

    `family` holds lists of rising codes, and with each itemset all of its subsets in the `scope`.
    `member` is an itemset's index in it. Itemsets that do not occur have no row.

    With `border_from`, a count for all roots or for each, the result also has the itemsets of the
    family's negative border that reach it, and a few from just past the border. Their `member` is
    NULL.
    """
    border = np.broadcast_to(border_from, roots)
    longest = int(flat(family)[0].max(initial=0))
    deepest = max(longest + 1 if (border < NEVER).any() else longest, len(scope.included), 1)
    scope = replace(scope, max_size=min(deepest, scope.max_size or deepest))
    search = _Given(np.unique(keys_of(family)), border, scope)
    # The sizes tell the planner whether the heads are dense, which repays the scan.
    totals = rows_by_prefix(store, step("mining/roots", baskets=baskets), roots)
    explore(store, search, baskets, totals)
    counted = search.tree.listed(np.flatnonzero(search.tree.count.values))
    members = pa.table({"codes": family, "member": np.arange(len(family), dtype=np.int32)})
    return store.arrow(
        step("mining/match_members", counted=counted, members=members, border=border.tolist())
    )


class _Given(Search):
    """The search that extends the members of a family, which it knows by their keys.

    An itemset mistaken for a member is merely counted too: the result is matched on its items.
    """

    def __init__(self, members: Keys, border_from: Ints, scope: Scope) -> None:
        super().__init__(scope, len(border_from))
        self._members, self._border_from = Index(members), border_from
        #: The key of each node of the tree.
        self._keys = Column(np.uint64)
        self._keys.extend(np.zeros(len(self.tree), np.uint64))

    def _wanted(self, prefixes: Level, found: Extensions) -> Flags:
        in_border = found.count >= self._border_from.take(prefixes.root).take(found.prefix)
        return in_border | self._are_members(self._keys_of(prefixes, found))

    def _keep(self, prefixes: Level, found: Extensions) -> Level:
        level = self._record(prefixes, found.take(found.sibling_order()))
        return level.where(self._are_members(self._keys.values.take(level.node)))

    def _record(self, prefixes: Level, found: Extensions) -> Level:
        self._keys.extend(self._keys_of(prefixes, found))
        return super()._record(prefixes, found)

    def _keys_of(self, prefixes: Level, found: Extensions) -> Keys:
        return self._keys.values.take(prefixes.node).take(found.prefix) + scatter(found.item)

    def _are_members(self, keys: Keys) -> Flags:
        return self._members.find(keys) != MISSING
