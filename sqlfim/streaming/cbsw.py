"""CBSW (Jothimani and Thanamani): each itemset has its own window, sized by a Chernoff bound.

An epoch is a batch. An itemset that is frequent over a window is frequent in one of its epochs, so
it is observed from the first such epoch on, and forgotten once the longest window holds none.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from sqlfim.packing import Array
from sqlfim.streaming.settings import DELTA
from sqlfim.streaming.state import Series, State, per_member, series
from sqlfim.streaming.window import LEAST_COUNT, Batches, Verdict, Window, rooted

#: A window never shrinks below the first number of epochs, nor grows past the second.
MIN_EPOCHS, MAX_EPOCHS = 3, 512
#: The epochs by which a window grows, or shrinks in a transition.
STEP = 2
#: The batches that share a pass.
STRIDE = 64
#: A count that is exactly at the threshold must not miss it by the rounding of a float.
_ROUNDING = 1e-12


@dataclass(slots=True)
class CbswState(State):
    """What CBSW stores."""

    TABLE = "cbsw_windows"
    MEMBER_TABLE = "cbsw_members"

    #: The size of each epoch that the longest window holds.
    epoch_baskets: dict[int, int] = field(default_factory=dict)
    #: The epoch from which each member has been observed, and the last in which it was frequent.
    observed_from: Array = per_member()
    last_frequent: Array = per_member()
    #: The length of each member's next window.
    window_epochs: Array = per_member()
    #: Each member's count in each of those epochs.
    counts: Series = series("cbsw_counts", key="epoch", value="count", missing=0.0)


def resized(w: Array, counts: Array, sizes: Array) -> Array:
    """The next windows, given the `counts` in epochs of `sizes`: newest first, and 0 past w.

    The letters are the paper's: w is a window's epochs, and p the mean support where it is seen.
    """
    age = np.arange(len(sizes))[:, None]
    seen = np.count_nonzero(counts, axis=0)
    seen_in_newer_half = ((counts > 0) & (age <= w // 2)).any(axis=0)
    p = np.where(seen > 0, (1 / sizes) @ counts / np.maximum(seen, 1), 1).clip(max=1)
    required = np.ceil(math.log(1 / DELTA) / p)
    in_transition = w * p - seen > 2 * np.sqrt(w * p * (1 - p))
    rules = [
        (seen == 0, w),
        (~seen_in_newer_half, np.maximum(np.minimum(w // 2, required), MIN_EPOCHS)),
        (in_transition, np.maximum(w - STEP, MIN_EPOCHS)),
        ((required > w) & (seen > w * p), np.minimum(w + STEP, required)),
    ]
    applies, lengths = zip(*rules, strict=True)
    return np.asarray(np.select(applies, lengths, w))


class Cbsw(Window[CbswState]):
    STATE = CbswState

    def advance(self, batches: Batches) -> Iterator[Verdict]:
        batches = batches[:STRIDE]
        epochs, sizes = rooted(batches.rows, batches.roots), batches.sizes
        found = self.mine(epochs, sizes, self.min_counts(sizes))
        self.skipped = bool(found.skipped.any())
        if self.skipped and len(batches) > 1:  # the limit is on each epoch, not on all together
            yield from self.advance(batches.fewer())
            return
        self.track(self._observed(batches.first - 1), found.itemsets["codes"])
        counted = self.counts(batches.rows, batches.roots, len(sizes))
        for epoch, (size, counts) in enumerate(zip(sizes, counted, strict=True), batches.first):
            self._observe(epoch, int(size), counts)
            yield self._verdict(epoch)

    def amend(self, old: pa.Table, new: pa.Table, clock: int) -> None:
        """A verdict is on an epoch, so the corrected counts first show in the next."""
        epochs, which = np.unique(old["batch"].to_numpy(), return_inverse=True)
        changes = self.counts(new, which, len(epochs)) - self.counts(old, which, len(epochs))
        for epoch, change in zip(epochs.tolist(), changes, strict=True):
            if epoch in self.state.epoch_baskets:
                self.state.counts[epoch] = np.maximum(self.state.counts[epoch] + change, 0)

    def _observe(self, epoch: int, size: int, counts: Array) -> None:
        """Add an epoch. A member that was not being observed starts afresh, with a window of 1."""
        state, known = self.state, self._observed(epoch - 1)
        state.observed_from = np.where(known, state.observed_from, epoch)
        state.window_epochs = np.where(known, state.window_epochs, 1)
        state.last_frequent = np.where(known, state.last_frequent, np.nan)
        state.last_frequent[counts >= self.min_count(size)] = epoch
        state.counts[epoch], state.epoch_baskets[epoch] = counts, size
        state.counts.drop(epoch - self._longest)
        state.epoch_baskets.pop(epoch - self._longest, None)

    def _verdict(self, epoch: int) -> Verdict:
        """Judge each member over its window, and then resize that."""
        state = self.state
        windows = np.minimum(state.window_epochs, self._longest)
        held = np.minimum(windows, epoch + 1 - state.observed_from).astype(np.intp)
        ages = np.arange(held.max(initial=1))
        sizes = np.array([state.epoch_baskets[epoch - age] for age in ages])
        recent = np.stack([state.counts[epoch - age] for age in ages])
        recent[ages[:, None] >= held] = 0
        total, baskets = recent.sum(axis=0), np.cumsum(sizes)[held - 1]
        state.window_epochs = resized(windows, recent, sizes)

        enough = total >= np.maximum(self.support * baskets * (1 - _ROUNDING), LEAST_COUNT)
        frequent = enough & self._observed(epoch)
        return Verdict(frequent, total / baskets, baskets, self.skipped, epoch - held // 2)

    def _observed(self, epoch: int) -> Array:
        return self.state.last_frequent > epoch - self._longest

    @property
    def _longest(self) -> int:
        """The longest window that the bound asks of an itemset at the minimum support."""
        return min(math.ceil(math.log(1 / DELTA) / self.support), MAX_EPOCHS)
