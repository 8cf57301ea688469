"""Finds the frequent itemsets of many roots at once.

A root is any group of baskets with a threshold of its own: a dataset, a samplet, a segment or a
batch. Baskets come as a relation (root, head, tail), with roots numbered from 0.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sqlfim.errors import LimitError
from sqlfim.mining.frequent import Frequent
from sqlfim.mining.maximal import Maximal
from sqlfim.mining.search import EVERYTHING, Scope
from sqlfim.mining.top_k import TopK
from sqlfim.mining.walk import explore
from sqlfim.mining.wary import Wary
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
    totals = np.atleast_1d(totals).astype(np.int64)
    min_counts = np.broadcast_to(min_counts, len(totals))
    search = _kind_of_search(scope)(store, min_counts, scope)
    explore(store, search, baskets, totals, item_counts)
    if isinstance(search, Wary) and search.must_go_deeper:
        search = Frequent(store, min_counts, scope)
        explore(store, search, baskets, totals, item_counts)
    itemsets = search.listed()
    return Mined(itemsets, search.given_up, scope.max_itemsets)


def _kind_of_search(scope: Scope) -> type[Frequent]:
    if scope.top_k is not None:
        return TopK
    if scope.condensed:
        return Maximal if scope.maximal else Frequent
    return Wary
