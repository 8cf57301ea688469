"""The adaptive window: each itemset's support, averaged over windows that double in length.

A window whose halves disagree is cut short, and the others are weighted by how well they have
predicted each new batch. New itemsets are sought at intervals, and at once when one surges.
"""

import math
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sqlfim.mining.search import NEVER
from sqlfim.packing import Array
from sqlfim.store.store import Store
from sqlfim.streaming.marks import Marks
from sqlfim.streaming.record import StreamRecord
from sqlfim.streaming.tracked import Tracked, by_root
from sqlfim.streaming.window import LEAST_COUNT, Batches, Verdict, Window, rooted

WINDOWS = 9
#: Two halves disagree when they are this many standard deviations apart.
CHANGE = 3.0
#: What is left of a loss after as many baskets as the shortest window holds.
DECAY = 0.98
#: Searches are a stretch apart: baskets enough for this count at the threshold, and these batches.
STRETCH_COUNT, STRETCH_BATCHES = 32, 8
#: A new itemset is counted back over this many times the baskets for that count.
LOOK_BACK = 4


def trusted(counts: Array, baskets: Array) -> tuple[Array, Array]:
    """Each window's support and length. From the first change up, the window before stands in."""
    supports = counts / baskets[:, None]
    newer, whole, p = baskets[:-1, None], baskets[1:, None], supports[1:]
    # To compare the newer half with the whole is to compare it with the older half.
    variance = p * (1 - p) * (1 / newer - 1 / whole)
    agree = (supports[:-1] - p) ** 2 <= CHANGE**2 * variance  # false too past an itemset's history
    windows = np.minimum(np.arange(len(baskets))[:, None], np.logical_and.accumulate(agree).sum(0))
    return np.take_along_axis(supports, windows, axis=0), baskets[windows]


def weighted(losses: Array) -> Array:
    """Each window's weight for each itemset, by its losses there and on the other itemsets."""
    regrets = losses - losses.min(axis=0)
    shared = np.log1p(regrets).sum(axis=1, keepdims=True) / max(losses.shape[1], 1)
    penalties = regrets / 2 + 2 * shared
    weights = np.exp(penalties.min(axis=0) - penalties)
    return np.asarray(weights / weights.sum(axis=0))


class Adaptive(Window):
    def __init__(self, store: Store, record: StreamRecord, tracked: Tracked) -> None:
        super().__init__(store, record, tracked)
        shortest = max(self.settings.chernoff / 2 ** (WINDOWS - 1), 8 / self.support)
        self.lengths = shortest * 2.0 ** np.arange(WINDOWS)
        self.marks = Marks(tracked, self.state.get("marks", [0]), shortest, self.lengths[-1])
        self.stretch = math.ceil(STRETCH_COUNT / self.support)

    def advance(self, batches: Batches) -> Iterator[Verdict]:
        due = self._search_due(batches)
        batches = batches[: due + 1]
        sizes = batches.sizes
        counted = self.count(rooted(batches.rows, batches.roots), len(sizes), self._surge(sizes))
        surges = counted.filter(counted["member"].is_null())["root"].to_numpy()
        search = surges.min(initial=due)
        for at, counts in enumerate(by_root(counted, len(sizes), len(self.tracked))):
            self._score(counts, sizes[at])
            self.marks.add(int(batches.clocks[at + 1]), counts)
            self.state["marks"] = self.marks.ticks
            if at == search:
                self._search(batches.first + at, surged=at in surges, due=at == due)
            yield self._verdict()
            if at == search:
                return

    @property
    def needed_after(self) -> int:
        reach = LOOK_BACK * self.stretch
        return min(int(self.marks.back(np.array(reach))), self.marks.now - 2 * reach)

    def _score(self, counts: Array, size: int) -> None:
        """Charge each window for how badly it predicted the new batch."""
        supports, losses = self._stacked("support"), self._stacked("loss")
        variance = np.maximum(supports[-1] * (1 - supports[-1]), self.support * (1 - self.support))
        surprise = (counts / size - supports) ** 2 * (size / np.maximum(2 * variance, 1e-9))
        self._unstack("loss", DECAY ** (size / self.lengths[0]) * losses + surprise)

    def _verdict(self) -> Verdict:
        starts = self.marks.back(0.8 * self.lengths)  # a mark falls near a length, not on it
        supports, lengths = trusted(self.marks.since(starts), self.marks.now - starts)
        self._unstack("support", supports)
        weights = weighted(self._stacked("loss"))
        support = self.tracked.monotone((weights * supports).sum(axis=0).round(14))
        self.tracked.vectors["estimate"] = support
        enough = max(self.support, LEAST_COUNT / self.marks.now) * (1 - 1e-9)
        baskets = (weights * lengths).sum(axis=0)
        return Verdict(support >= enough, support, baskets, self.state.get("skipped", False))

    def _search_due(self, batches: Batches) -> int:
        """The first of the batches after which a search is due. A young stream has more of them."""
        batch, tick = self.state.get("searched", (0, 0))
        if tick < self.stretch:
            return int(np.searchsorted(batches.clocks[1:], 1.25 * tick))
        by_baskets = np.searchsorted(batches.clocks[1:], tick + self.stretch)
        return int(max(by_baskets, batch + STRETCH_BATCHES - batches.first))

    def _search(self, batch: int, *, surged: bool, due: bool) -> None:
        """Track what surged in the last batch or is nearly frequent of late. Drop what is dead."""
        ticks = np.array(self.marks.ticks)
        now, size = int(ticks[-1]), int(ticks[-1] - ticks[-2])
        lately = min(STRETCH_BATCHES * size, self.settings.retained.ticks)
        marks = ticks[
            (ticks >= self.marks.back(np.array(LOOK_BACK * self.stretch))) | (ticks >= now - lately)
        ]
        rows = self.store.arrow(self.record.between(marks[0], now))
        ages = now - rows["tick"].to_numpy()

        spans = [size] * surged + [max(self.stretch, lately, size)] * due
        found = self._candidates(rows, [np.flatnonzero(ages < span) for span in spans], surged)
        alive = (
            self.tracked["estimate"] >= self._near(spans[-1] if due else size) ** 2 / self.support
        )
        self.tracked.renew(alive | self.reported | (not due), found)
        if due:
            self.state["searched"] = batch, now

        new = np.isnan(self.tracked["loss 0"])
        if new.any():
            between = rooted(rows, marks.searchsorted(now - ages) - 1)
            self.marks.fill(new, marks, self.count_some(between, len(marks) - 1, new))
            self._unstack("loss", np.nan_to_num(self._stacked("loss")))

    def _candidates(self, rows: pa.Table, parts: list[Array], surged: bool) -> pa.ChunkedArray:
        totals = np.array([len(part) for part in parts])
        recent = rooted(rows.take(np.concatenate(parts)), np.repeat(np.arange(len(parts)), totals))
        counts = np.ceil([self._near(total) * total for total in totals])
        least = self.min_counts(totals)
        if surged:
            counts[0] = least[0] = max(least[0], (least[0] + self._surge(totals)[0]) // 2)
        found = self.mine(recent, totals, counts, spare=True)
        if found.skipped.any():
            found = self.mine(recent, totals, least)
        self.state["skipped"] = bool(found.skipped.any())
        return found.itemsets["codes"]

    def _near(self, baskets: int) -> float:
        """The lowest support among so many baskets that a frequent itemset is likely to show."""
        spread = self.support * (1 - self.support)
        return max(
            self.support - max(2 * math.sqrt(spread / baskets), spread / 4), 0.6 * self.support
        )

    def _surge(self, sizes: Array) -> Array:
        """A count in a batch that no untracked itemset is likely to reach by chance (Bernstein)."""
        if self.state.get("skipped"):
            return np.full(len(sizes), NEVER)
        p, odds = self._near(NEVER), 1 + math.log1p(len(self.tracked))
        chance = p * sizes + odds / 3 + np.sqrt(odds**2 / 9 + 2 * odds * p * (1 - p) * sizes)
        return np.asarray(np.maximum(np.ceil(chance).astype(np.int64), self.min_counts(sizes)))

    def _stacked(self, name: str) -> Array:
        return np.array([self.tracked[f"{name} {window}"] for window in range(WINDOWS)])

    def _unstack(self, name: str, rows: Array) -> None:
        self.tracked.vectors |= {f"{name} {window}": row for window, row in enumerate(rows)}
