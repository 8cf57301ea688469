"""The miner's companion: counts given itemsets, by the same walk."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sqlfim.mining.levels import Index, extend, keys_of, scatter
from sqlfim.mining.search import EVERYTHING, NEVER, Scope, Search
from sqlfim.mining.walk import explore
from sqlfim.packing import Array, flat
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
    deepest = max(flat(family)[0].max(initial=0) + (border < NEVER).any(), len(scope.included), 1)
    scope = replace(scope, max_size=int(min(deepest, scope.max_size or deepest)))
    search = _Given(np.unique(keys_of(family)), border, scope)
    explore(store, search, baskets, np.zeros(roots, np.int64))
    counted = search.tree.listed(np.ones(roots), search.max_size)
    members = pa.table({"codes": family, "member": np.arange(len(family), dtype=np.int32)})
    return store.arrow(
        step("mining/match_members", counted=counted, members=members, border=border.tolist())
    )


class _Given(Search):
    """The search that extends the members of a family, which it knows by their keys.

    An itemset mistaken for a member is merely counted too: the result is matched on its items.
    """

    def __init__(self, keys: Array, border_from: Array, scope: Scope) -> None:
        super().__init__(scope)
        self.members, self.border_from = Index(keys), border_from

    def grow(self, prefixes: Array, found: Array) -> Array:
        found = self.allowed(prefixes, found)
        found["key"] = prefixes["key"][found["prefix"]] + scatter(found["item"])
        wanted = found["count"] >= self.border_from[prefixes["root"][found["prefix"]]]
        level = extend(prefixes, found.compress(wanted | (self.members.find(found["key"]) >= 0)))
        level = level.compress(level["size"] <= self.max_size)
        level["id"], level["implied"] = self.tree.nodes + np.arange(len(level)), -1
        self.tree.add(level)
        return self.alive(level.compress(self.members.find(level["key"]) >= 0))
