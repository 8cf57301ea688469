"""What the three kinds of window share: batches in, and a verdict on each out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sqlfim.mining.counter import count
from sqlfim.mining.miner import Mined, mine
from sqlfim.mining.search import NEVER, Scope
from sqlfim.packing import Array
from sqlfim.parameters import least_count
from sqlfim.store.steps import Sql, compose
from sqlfim.store.store import Store
from sqlfim.streaming.record import LAST_TICK, StreamRecord
from sqlfim.streaming.settings import Settings
from sqlfim.streaming.tracked import Tracked, by_root

#: One long basket in a tiny window would otherwise make all of its subsets frequent.
LEAST_COUNT = 2
#: Itemsets that are worth tracking ahead of need, however few are frequent.
SPARE_ITEMSETS = 100_000


@dataclass(frozen=True)
class Batches:
    """Consecutive batches, whose baskets are stored already."""

    #: (batch, tick, head, tail), by batch.
    rows: pa.Table
    #: The number of the first, and the clock before it and after each.
    first: int
    clocks: Array

    def __len__(self) -> int:
        return len(self.clocks) - 1

    def __getitem__(self, part: slice) -> "Batches":
        start, stop, _ = part.indices(len(self))
        low, high = np.searchsorted(self.roots, [start, stop])
        return Batches(self.rows[low:high], self.first + start, self.clocks[start : stop + 1])

    @property
    def roots(self) -> Array:
        """The place of each basket's batch among these."""
        return np.asarray(self.rows["batch"].to_numpy() - self.first)

    @property
    def sizes(self) -> Array:
        return np.bincount(self.roots, minlength=len(self))


@dataclass(frozen=True)
class Verdict:
    """The state of every tracked itemset after a batch."""

    frequent: Array
    supports: Array
    #: The baskets that each support is out of: one number for all, or one each.
    baskets: ArrayLike
    #: There were more itemsets than the limit, so some or all are missing.
    skipped: bool = False
    midpoints: Array | None = None


class Window(ABC):
    """All of its state is in `tracked` and in `state`, which are stored with each commit."""

    def __init__(self, store: Store, record: StreamRecord, tracked: Tracked) -> None:
        self.store, self.record, self.tracked = store, record, tracked
        self.settings = Settings.of(**record.settings)
        self.support = float(self.settings.min_support)
        self.scope = Scope(self.settings.max_size, max_itemsets=self.settings.max_itemsets)
        self.state: dict[str, Any] = dict(record.state)

    @abstractmethod
    def advance(self, batches: Batches) -> Iterator[Verdict]:
        """A verdict on each of the first few batches: as many as can share the same passes.

        The verdicts do not depend on how many batches are offered at once.
        """

    @property
    def needed_after(self) -> int:
        """The baskets after this tick must stay, however short a history was asked for."""
        return LAST_TICK

    @property
    def reported(self) -> Array:
        """Whether each member was frequent after the last batch."""
        return np.asarray(self.tracked["announced"] > 0)

    def min_count(self, total: int) -> int:
        return max(least_count(self.settings.min_support, total), LEAST_COUNT)

    def min_counts(self, totals: Array) -> Array:
        distinct, which = np.unique(totals, return_inverse=True)
        return np.array([self.min_count(total) for total in distinct])[which.ravel()]

    def mine(self, baskets: Sql, totals: Array, counts: Array, *, spare: bool = False) -> Mined:
        """Mine the roots. `spare` itemsets are wanted only if they are not too many."""
        enough = max(SPARE_ITEMSETS, 8 * int(self.reported.sum())) if spare else NEVER
        scope = replace(self.scope, max_itemsets=min(self.scope.max_itemsets, enough))
        return mine(self.store, baskets, totals, np.maximum(counts, LEAST_COUNT), scope)

    def count(self, baskets: Sql, roots: int, border_from: ArrayLike = NEVER) -> pa.Table:
        """Count all that is tracked."""
        return count(self.store, baskets, self.tracked.codes, roots, border_from, self.scope)

    def count_some(self, baskets: Sql, roots: int, chosen: Array) -> Iterator[Array]:
        """For each root, the counts of the `chosen` members alone."""
        family = self.tracked.closure(chosen)
        counted = count(self.store, baskets, self.tracked.codes.filter(family), roots)
        return (counts[chosen[family]] for counts in by_root(counted, roots, family.sum()))


def rooted(rows: pa.Table, roots: Array) -> Sql:
    """Baskets as the miner takes them."""
    table = pa.table({"root": roots.astype(np.int32), "head": rows["head"], "tail": rows["tail"]})
    return compose("$baskets", baskets=table)
