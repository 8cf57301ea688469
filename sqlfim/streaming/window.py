"""What the three kinds of window share: batches in, and a verdict on each out."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, TypeVar, cast

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sqlfim.mining.counter import count
from sqlfim.mining.few import are_few, count_few
from sqlfim.mining.miner import Mined, mine
from sqlfim.mining.search import NEVER, Scope
from sqlfim.packing import Array
from sqlfim.parameters import least_count
from sqlfim.store.steps import Sql, compose
from sqlfim.store.store import Store
from sqlfim.streaming.clock import LAST_TICK
from sqlfim.streaming.record import StreamRecord
from sqlfim.streaming.settings import Settings
from sqlfim.streaming.state import State
from sqlfim.streaming.tracked import Renewal, Tracked, by_root

#: One long basket in a tiny window would otherwise make all of its subsets frequent.
LEAST_COUNT = 2
#: Spare itemsets, which are mined ahead of need, are worth having up to this many, or up to this
#: many for each frequent one.
SPARE_ITEMSETS, SPARE_PER_FREQUENT = 100_000, 8

_State = TypeVar("_State", bound=State)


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

    def fewer(self) -> "Batches":
        """The first quarter, to try when all of them together have too many itemsets."""
        return self[: len(self) // 4 + 1]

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
    #: The batch at which CBSW dates each verdict.
    midpoints: Array | None = None


class Window(ABC, Generic[_State]):
    """All that it remembers is the `tracked` itemsets, what was `announced`, and its `state`."""

    STATE: ClassVar[type[State]]

    def __init__(self, store: Store, record: StreamRecord) -> None:
        self.store, self.record = store, record
        self.settings = Settings.of(**record.settings)
        self.support = float(self.settings.min_support)
        self.scope = Scope(self.settings.max_size, max_itemsets=self.settings.max_itemsets)
        #: Whether the last search found more itemsets than the limit.
        self.skipped = record.skipped
        self.tracked = stored_members(store, record)
        #: Each frequent member's support at its last event, and 0 for the others.
        self.announced = stored_answer(store, record, self.tracked, "announced")
        self.state = cast(_State, self.STATE.load(store, record, self.tracked))

    @abstractmethod
    def advance(self, batches: Batches) -> Iterator[Verdict]:
        """A verdict on each of the first few batches: as many as can share the same passes.

        The verdicts do not depend on how many batches are offered at once.
        """

    @abstractmethod
    def amend(self, old: pa.Table, new: pa.Table, clock: int) -> Verdict | None:
        """Take note that the `old` stored baskets have become the `new`, which are stored already.

        Gives a fresh verdict, unless the last one stands until the next batch.
        """

    def recode(self, codes: pa.Array) -> None:
        """Take note that the labels were numbered anew, so that the members have these `codes`."""
        self.tracked = self.tracked.recoded(codes)

    @property
    def needed_after(self) -> int:
        """The baskets after this tick must stay, however short a history was asked for."""
        return LAST_TICK

    @property
    def reported(self) -> Array:
        """Whether each member was frequent after the last batch."""
        return self.announced > 0

    def track(self, keep: Array, found: pa.ChunkedArray) -> Renewal:
        """From now on, follow the members to `keep` and the itemsets `found`."""
        renewal = self.tracked.renewed(keep, found)
        if renewal.family is not self.tracked:
            self.tracked, self.announced = renewal.family, renewal.carried(self.announced, 0.0)
            self.state.follow(renewal)
        return renewal

    def min_count(self, total: int) -> int:
        return min_count(self.settings, total)

    def min_counts(self, totals: Array) -> Array:
        distinct, which = np.unique(totals, return_inverse=True)
        return np.array([self.min_count(total) for total in distinct])[which.ravel()]

    def mine(self, baskets: Sql, totals: Array, counts: Array, *, spare: bool = False) -> Mined:
        """Mine the roots. `spare` itemsets are wanted only if they are not too many."""
        scope = sparing(self.scope, int(self.reported.sum())) if spare else self.scope
        return mine(self.store, baskets, totals, np.maximum(counts, LEAST_COUNT), scope)

    def count(
        self, rows: pa.Table, roots: Array, how_many: int, border_from: ArrayLike = NEVER
    ) -> pa.Table:
        """Count all that is tracked, in each of so many roots."""
        store, codes, scope = self.store, self.tracked.codes, self.scope
        if are_few(rows, codes):
            baskets = _with_roots(rows, roots)
            return count_few(store, baskets, codes, how_many, border_from, scope.max_size)
        return count(store, rooted(rows, roots), codes, how_many, border_from, scope)

    def counts(self, rows: pa.Table, roots: Array, how_many: int) -> Array:
        """A vector of counts for each of so many roots."""
        counted = self.count(rows, roots, how_many)
        return np.array([*by_root(counted, how_many, len(self.tracked))])


def min_count(settings: Settings, total: int) -> int:
    """The count that makes an itemset frequent among so many baskets."""
    return max(least_count(settings.min_support, total), LEAST_COUNT)


def sparing(scope: Scope, frequent: int) -> Scope:
    """The scope of a search for spare itemsets, in a stream that has so many `frequent` ones."""
    enough = max(SPARE_ITEMSETS, SPARE_PER_FREQUENT * frequent)
    return replace(scope, max_itemsets=min(scope.max_itemsets, enough))


def stored_members(store: Store, record: StreamRecord) -> Tracked:
    members = store.arrow(record.step("members"))
    return Tracked(members["codes"], members["member"].to_numpy())


def stored_answer(store: Store, record: StreamRecord, tracked: Tracked, column: str) -> Array:
    """A column of the stream's answer as a vector, with 0 for the members that are not frequent."""
    answer = record.select(store, "stream_answers")
    return tracked.vector(answer["member"].to_numpy(), answer[column].to_numpy(), missing=0.0)


def rooted(rows: pa.Table, roots: Array) -> Sql:
    """Baskets as the miner takes them."""
    return compose("$baskets", baskets=_with_roots(rows, roots))


def _with_roots(rows: pa.Table, roots: Array) -> pa.Table:
    return pa.table({"root": roots.astype(np.int32), "head": rows["head"], "tail": rows["tail"]})
