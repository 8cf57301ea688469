"""The adaptive window: each itemset's support, averaged over spans that double in length.

A *span* is the last so many baskets. Together, an itemset's spans are its adaptive window.
After each batch, for every tracked itemset:

1. Each span is charged a loss for how badly its support predicted the batch (`_charge`).
2. The batch's count goes into the running totals, which give every span's count (`Marks`).
3. A span whose halves disagree has seen a change, and a shorter one stands in (`trusted`).
4. The estimate is the mean of the spans' supports, where low losses weigh most (`weighted`).

New itemsets are sought at intervals, and at once when one surges in a batch (`_search`).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from sqlfim.mining.search import NEVER
from sqlfim.packing import Array
from sqlfim.store.store import Store
from sqlfim.streaming.marks import Marks
from sqlfim.streaming.record import StreamRecord
from sqlfim.streaming.state import Series, State, series
from sqlfim.streaming.tracked import by_root
from sqlfim.streaming.window import LEAST_COUNT, Batches, Verdict, Window, rooted

#: How many spans an itemset has. The longest is of the Chernoff size, unless the shortest would
#: then expect less than this count at the threshold.
SPANS, SHORTEST_COUNT = 9, 8
#: A span starts at a mark, so it settles for this share of its length.
ENOUGH_OF_LENGTH = 0.8
#: Two halves disagree when they are this many standard deviations apart.
CHANGE = 3.0
#: What is left of a loss after as many baskets as the shortest span holds.
DECAY = 0.98
#: How much a span's losses count against it: those on the itemset itself, and those on all.
OWN_LOSS, SHARED_LOSS = 0.5, 2.0

#: Searches are a *stretch* apart: baskets for this count at the threshold, and these batches.
STRETCH_COUNT, STRETCH_BATCHES = 32, 8
#: A stream that is younger than a stretch searches whenever it has grown by this factor.
YOUNG_GROWTH = 1.25
#: A new itemset is counted back over this many stretches.
LOOK_BACK = 4
#: An itemset is *near* the threshold within this many standard deviations of it, and always within
#: this share of the variance in one basket, but never below this share of the threshold.
NEAR_DEVIATIONS, NEAR_MARGIN, NEAR_FLOOR = 2, 0.25, 0.6

#: Sums of floats differ in their last digits, which must not decide a verdict.
_DIGITS, _ROUNDING = 14, 1e-9


@dataclass(slots=True)
class AdaptiveState(State):
    """What only an adaptive window stores. The spans' supports and the estimate follow from it.

    Like every window it also has its members, their announced supports and its recent baskets.
    """

    TABLE = "adaptive_windows"

    #: The ticks at which there are totals, oldest first. The last is the clock.
    marks: list[int] = field(default_factory=lambda: [0])
    #: The batch after which new itemsets were last sought at an interval, and its last tick.
    searched_batch: int = 0
    searched_tick: int = 0
    #: Each member's running count at each mark. It has none at the marks before its history starts.
    totals: Series = series("adaptive_totals", key="mark", value="total")
    #: How badly each of a member's spans, known by its length, has predicted the recent batches.
    losses: Series = series("adaptive_losses", key="span_baskets", value="loss", missing=0.0)


def trusted(counts: Array, baskets: Array) -> tuple[Array, Array]:
    """Each span's support and length. From the first change up, the span before stands in.

    `counts` has a row for each span, from the shortest, and a column for each itemset.
    """
    supports = counts / baskets[:, None]
    # Each span is the newer half of the next. To compare it with the whole of the next is to
    # compare it with the older half.
    half, whole, in_whole = baskets[:-1, None], baskets[1:, None], supports[1:]
    variance = in_whole * (1 - in_whole) * (1 / half - 1 / whole)
    agree = (supports[:-1] - in_whole) ** 2 <= CHANGE**2 * variance  # false past a history's start
    longest_trusted = np.logical_and.accumulate(agree).sum(axis=0)
    standing_in = np.minimum(np.arange(len(baskets))[:, None], longest_trusted)
    return np.take_along_axis(supports, standing_in, axis=0), baskets[standing_in]


def weighted(losses: Array) -> Array:
    """Each span's weight for each itemset, by its losses there and on the other itemsets."""
    regrets = losses - losses.min(axis=0)
    shared = np.log1p(regrets).sum(axis=1, keepdims=True) / max(losses.shape[1], 1)
    penalties = OWN_LOSS * regrets + SHARED_LOSS * shared
    weights = np.exp(penalties.min(axis=0) - penalties)
    return np.asarray(weights / weights.sum(axis=0))


class Adaptive(Window[AdaptiveState]):
    STATE = AdaptiveState

    def __init__(self, store: Store, record: StreamRecord) -> None:
        super().__init__(store, record)
        shortest = max(self.settings.chernoff / 2 ** (SPANS - 1), SHORTEST_COUNT / self.support)
        self.lengths = shortest * 2.0 ** np.arange(SPANS)
        self.marks = Marks(self.state.marks, self.state.totals, shortest, self.lengths[-1])
        self.stretch = math.ceil(STRETCH_COUNT / self.support)
        #: As of the last verdict: each span's supports, and their weighted mean.
        self._supports, self._estimate = np.empty((SPANS, 0)), np.empty(0)
        if record.batches:
            self._verdict()

    def advance(self, batches: Batches) -> Iterator[Verdict]:
        """Up to the next search, since that changes what must be counted."""
        due = self._search_due(batches)
        batches = batches[: due + 1]
        sizes = batches.sizes
        counted = self.count(batches.rows, batches.roots, len(sizes), self._surge_counts(sizes))
        surges = counted.filter(counted["member"].is_null())["root"].to_numpy()
        search_after = surges.min(initial=due)
        for at, counts in enumerate(by_root(counted, len(sizes), len(self.tracked))):
            self._charge(counts, sizes[at])
            self.marks.add(int(batches.clocks[at + 1]), counts)
            if at == search_after:
                self._search(batches.first + at, surged=at in surges, due=at == due)
            yield self._verdict()
            if at == search_after:
                return

    def amend(self, old: pa.Table, new: pa.Table, clock: int) -> Verdict:
        next_marks = np.searchsorted(self.marks.ticks, old["tick"].to_numpy())
        before, after = (
            self.counts(rows, next_marks, len(self.marks.ticks)) for rows in (old, new)
        )
        self.marks.correct(after - before)
        return self._verdict()

    @property
    def needed_after(self) -> int:
        reach = LOOK_BACK * self.stretch
        return min(int(self.marks.back(reach)), self.marks.now - 2 * reach)

    def _charge(self, counts: Array, size: int) -> None:
        """Add to each span's loss its squared error on a new batch, in units of the variance."""
        longest = self._supports[-1]
        variance = np.maximum(longest * (1 - longest), self.support * (1 - self.support))
        errors = counts / size - self._supports
        surprise = errors**2 * (size / np.maximum(2 * variance, _ROUNDING))
        losses = DECAY ** (size / self.lengths[0]) * self._losses() + surprise
        for length, vector in zip(self.lengths, losses, strict=True):
            self.state.losses[math.ceil(length)] = vector

    def _losses(self) -> Array:
        return np.array([self.state.losses[math.ceil(length)] for length in self.lengths])

    def _verdict(self) -> Verdict:
        starts = self.marks.back(ENOUGH_OF_LENGTH * self.lengths)
        self._supports, lengths = trusted(self.marks.since(starts), self.marks.now - starts)
        weights = weighted(self._losses())
        mean = (weights * self._supports).sum(axis=0).round(_DIGITS)
        self._estimate = self.tracked.monotone(mean)
        enough = max(self.support, LEAST_COUNT / self.marks.now) * (1 - _ROUNDING)
        baskets = (weights * lengths).sum(axis=0)
        return Verdict(self._estimate >= enough, self._estimate, baskets, self.skipped)

    def _search_due(self, batches: Batches) -> int:
        """The place among the batches of the first after which a search is due."""
        ends, searched = batches.clocks[1:], self.state.searched_tick
        if searched < self.stretch:
            return int(np.searchsorted(ends, YOUNG_GROWTH * searched))
        by_baskets = np.searchsorted(ends, searched + self.stretch)
        by_batches = self.state.searched_batch + STRETCH_BATCHES - batches.first
        return max(int(by_baskets), by_batches)

    def _search(self, batch: int, *, surged: bool, due: bool) -> None:
        """Track what `surged` in the last batch. If `due`, renew what is near the threshold."""
        ticks, now = np.array(self.marks.ticks), self.marks.now
        last_batch_size = int(now - ticks[-2])
        in_recent_batches = min(STRETCH_BATCHES * last_batch_size, self.settings.retained.ticks)
        recent_baskets = max(self.stretch, in_recent_batches, last_batch_size)
        oldest = min(self.marks.back(LOOK_BACK * self.stretch), now - in_recent_batches)
        history = ticks[ticks >= oldest]
        rows = self.store.arrow(self.record.between(history[0], now))
        row_ticks = rows["tick"].to_numpy()

        parts = []  # of the rows, each to be mined by itself
        keep = np.ones(len(self.tracked), bool)
        if surged:
            parts.append(np.flatnonzero(row_ticks > now - last_batch_size))
        if due:
            parts.append(np.flatnonzero(row_ticks > now - recent_baskets))
            # A member is dropped once it is as far below "near" as that is below the threshold.
            dead_below = self._near(recent_baskets) ** 2 / self.support
            keep = self.reported | (self._estimate >= dead_below)
            self.state.searched_batch, self.state.searched_tick = int(batch), now
        joined = self.track(keep, self._candidates(rows, parts, surged)).joined

        if joined.any():
            by_mark = rooted(rows, history.searchsorted(row_ticks) - 1)
            counts = self.tracked.counts(self.store, by_mark, len(history) - 1, joined)
            self.marks.fill(joined, history, counts)

    def _candidates(self, rows: pa.Table, parts: list[Array], surged: bool) -> pa.ChunkedArray:
        """What is near the threshold in any of some parts of the rows. A surge is in the first."""
        totals = np.array([len(part) for part in parts])
        recent = rooted(rows.take(np.concatenate(parts)), np.repeat(np.arange(len(parts)), totals))
        near = np.ceil([self._near(total) * total for total in totals])
        frequent = self.min_counts(totals)
        if surged:  # one batch is noisy, so it must show more than the threshold
            halfway_to_surge = (frequent[0] + self._surge_counts(totals)[0]) // 2
            near[0] = frequent[0] = max(frequent[0], halfway_to_surge)
        found = self.mine(recent, totals, near, spare=True)
        if found.skipped.any():
            found = self.mine(recent, totals, frequent)
        self.skipped = bool(found.skipped.any())
        return found.itemsets["codes"]

    def _near(self, baskets: float) -> float:
        """The lowest support among so many baskets that a frequent itemset is likely to show."""
        variance = self.support * (1 - self.support)
        margin = max(NEAR_DEVIATIONS * math.sqrt(variance / baskets), NEAR_MARGIN * variance)
        return max(self.support - margin, NEAR_FLOOR * self.support)

    def _surge_counts(self, sizes: Array) -> Array:
        """For batches of these sizes, a count that no untracked itemset should reach by chance."""
        if self.skipped:
            return np.full(len(sizes), NEVER)
        # Bernstein's inequality, for an itemset just too rare to be tracked. The more members there
        # are, the more such itemsets, so the smaller the chance that each is allowed.
        rate, log_odds = self._near(math.inf), 1 + math.log1p(len(self.tracked))
        spread = np.sqrt(log_odds**2 / 9 + 2 * log_odds * rate * (1 - rate) * sizes)
        unlikely = np.ceil(rate * sizes + log_odds / 3 + spread).astype(np.int64)
        return np.asarray(np.maximum(unlikely, self.min_counts(sizes)))
