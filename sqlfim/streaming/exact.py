"""A window of fixed length, whose frequent itemsets are exact after every batch.

A recount mines the window somewhat below its threshold, and tracks what it finds. A slide then
counts only the baskets that come and go. Every untracked itemset holds one from the tracked
family's negative border, so its count is at most the *ceiling*: what the recount let slip, and the
most that any border itemset has gained since. The window is mined again when the ceiling reaches
the threshold.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import keys_of, sum_before
from sqlfim.mining.miner import Mined
from sqlfim.mining.search import NEVER
from sqlfim.packing import Array, spans
from sqlfim.store.steps import Sql, step
from sqlfim.streaming.tracked import by_root
from sqlfim.streaming.window import Batches, Verdict, Window, rooted

#: Up to this many baskets, mining a window costs no more than counting a slide.
SMALL_WINDOW = 2000
#: The baskets of all the windows that are mined in one pass.
PASS_BASKETS = 300_000
#: Windows that differ by less than this share of their baskets are mined as one block.
BLOCK = 1 / 8
#: How far below the threshold a recount mines, unless that finds too much.
SLACK = 0.5
#: Border itemsets share this many tallies. Sharing one can only raise the ceiling.
TALLIES = 1 << 18


class Exact(Window):
    #: How many batches to attempt at once.
    _stride = 64

    def advance(self, batches: Batches) -> Iterator[Verdict]:
        batches = batches[: self._stride]
        totals = self._totals(batches)
        sliding = totals[0] > max(SMALL_WINDOW, 4 * batches.sizes[0])
        done = 0
        for counts in self._slide(batches, totals) if sliding else ():
            yield self._verdict(counts, totals[done])
            done += 1
        if done < len(batches):
            mined = np.cumsum(totals * _opens_block(batches, totals))
            many = 1 if sliding else np.searchsorted(mined, PASS_BASKETS)
            part = slice(done, done + max(int(many), 1))
            for counted in self._recount(batches[part], totals[part], sliding):
                yield self._verdict(counted, totals[done])
                done += 1
        self._stride = 3 * done

    def _slide(self, batches: Batches, totals: Array) -> Iterator[Array]:
        """The counts after each batch, for as long as no untracked itemset can be frequent."""
        if self.state.get("ceiling") is None:
            return
        # Border itemsets are listed from about the count that the likeliest of them expect.
        listed_from = 1 + (self.state["tracked_from"] * batches.sizes).astype(np.int64)
        ceilings = self.state["ceiling"] + np.cumsum(listed_from - 1)
        min_counts = self.min_counts(totals)
        if ceilings[0] >= min_counts[0]:
            return
        leaving = self.store.arrow(self._leaving(batches))
        counted = self._count_moves(
            pa.concat_tables([leaving.drop("root"), batches.rows]), batches, listed_from
        )
        border = counted.filter(counted["member"].is_null())
        batch = border["root"].to_numpy() // 2
        gains = border["count"].to_numpy() - (listed_from - 1)[batch]
        ceilings += self._tally(border["codes"], batch, gains, len(batches))
        counts = self._running(self.tracked["count"], counted, len(batches))
        for ceiling, min_count in zip(ceilings, min_counts, strict=True):
            if ceiling >= min_count:
                return
            self.state["ceiling"] = int(ceiling)
            yield next(counts)

    def _tally(self, codes: pa.ChunkedArray, batch: Array, gains: Array, batches: int) -> Array:
        """Add the border's gains to its tallies. Gives how far the highest rises by each batch."""
        cell = (keys_of(codes) % TALLIES).astype(np.intp)
        order = np.lexsort((batch, cell))
        cell, batch, gains = cell[order], batch[order], gains[order]
        before = self._tallies.max()
        highest = np.full(batches, before)
        np.maximum.at(highest, batch, self._tallies[cell] + sum_before(gains, cell) + gains)
        np.add.at(self._tallies, cell, gains)
        return np.asarray(np.maximum.accumulate(highest) - before)

    @cached_property
    def _tallies(self) -> Array:
        """Not stored: after reopening, all are taken to be level with the highest."""
        return np.zeros(TALLIES, np.int64)

    def _recount(self, batches: Batches, totals: Array, ahead: bool) -> Iterator[Array | None]:
        """The counts after one batch or more, by mining. None stands for too many itemsets."""
        self.state["ceiling"] = None
        cuts = self._cuts(batches)
        window = self.record.between(cuts[1], batch=batches.first + len(batches) - 1)
        if len(batches) == 1:
            yield self._recount_one(window, totals, ahead)
            return
        rows = self.store.arrow(window)
        enter, leave = self._stays(rows, batches)
        opens = _opens_block(batches, totals)
        block = np.cumsum(opens) - 1
        copies = np.where(enter < leave, block[leave - 1] + 1 - block[enter], 0)
        roots = spans(block[enter], copies)
        blocks = rooted(rows.take(np.repeat(np.arange(len(rows)), copies)), roots)
        least = np.minimum.reduceat(self.min_counts(totals), np.flatnonzero(opens))
        found = self.mine(blocks, np.bincount(roots, minlength=len(least)), least, spare=True)
        if found.skipped.any():  # the limit is on each window, not on all of them together
            fewer = slice(len(batches) // 4 + 1)
            yield from self._recount(batches[fewer], totals[fewer], ahead)
            return
        self.tracked.renew(self.reported, found.itemsets["codes"])
        counted = self._count_moves(rows, batches, NEVER, afresh=True)
        yield from self._running(np.zeros(len(self.tracked)), counted, len(batches))

    def _recount_one(self, window: Sql, totals: Array, ahead: bool) -> Array | None:
        found = (
            self._mine_ahead(window, totals) if ahead and not self.state.get("skipped") else None
        )
        found = found or self.mine(window, totals, self.min_counts(totals))
        places = self.tracked.renew(self.reported, found.itemsets["codes"])
        if found.skipped.any():
            return None
        counts = np.full(len(self.tracked), np.nan)
        counts[places] = found.itemsets["count"].to_numpy()
        if (fallen := np.isnan(counts)).any():
            (counts[fallen],) = self.count_some(window, 1, fallen)
        return counts

    def _mine_ahead(self, window: Sql, totals: Array) -> Mined | None:
        """Mine below the threshold, as far as was affordable the last time."""
        slack = self.state.get("slack", SLACK)
        lowered = np.maximum(np.ceil(self.min_counts(totals) * (1 - slack)), 2).astype(np.int64)
        found = self.mine(window, totals, lowered, spare=True)
        if found.skipped.any():
            self.state["slack"] = slack / 3
            return None
        roomy = 4 * len(found.itemsets) < found.limit
        self.state["slack"] = min(1.5 * slack, SLACK) if roomy else slack
        self.state["ceiling"] = int(lowered[0]) - 1
        self.state["tracked_from"] = float(lowered[0] / totals[0])
        self._tallies[:] = 0
        return found

    def _verdict(self, counts: Array | None, total: int) -> Verdict:
        known = np.full(len(self.tracked), np.nan) if counts is None else counts
        self.tracked.vectors["count"], self.state["baskets"] = known, int(total)
        self.state["skipped"] = counts is None
        frequent = known >= self.min_count(total)
        return Verdict(frequent, known / max(total, 1), total, skipped=counts is None)

    def _count_moves(
        self, rows: pa.Table, batches: Batches, border_from: Array | int, afresh: bool = False
    ) -> pa.Table:
        """Count what each batch brings in root 2k, and what it pushes out in root 2k + 1.

        `afresh`, the first batch brings all the `rows` that came before it, too.
        """
        enter, leave = self._stays(rows, batches)
        new = afresh | (rows["batch"].to_numpy() >= batches.first)
        present = (enter < leave) | ~new
        coming, going = (
            np.flatnonzero(present & new),
            np.flatnonzero(present & (leave < len(batches))),
        )
        roots = np.concatenate([2 * enter[coming], 2 * leave[going] + 1])
        border = np.full(2 * len(batches), NEVER)
        border[::2] = border_from
        return self.count(rooted(rows.take(np.append(coming, going)), roots), len(border), border)

    def _running(self, counts: Array, counted: pa.Table, batches: int) -> Iterator[Array]:
        moves = by_root(counted, 2 * batches, len(counts))
        for came, went in zip(moves, moves, strict=True):
            counts = counts + came - went
            yield counts

    def _totals(self, batches: Batches) -> Array:
        """The baskets in the window after each batch."""
        if not self.settings.timed:
            return np.asarray(np.minimum(batches.clocks[1:], self._length))
        old = self.store.arrow(step("streaming/ticks", baskets=self._leaving(batches)))
        leave = np.concatenate([self._stays(rows, batches)[1] for rows in (old, batches.rows)])
        gone = np.bincount(leave, minlength=len(batches))[: len(batches)]
        return np.asarray(self.state.get("baskets", 0) + np.cumsum(batches.sizes - gone))

    def _leaving(self, batches: Batches) -> Sql:
        """The earlier baskets that these batches push out."""
        cuts = self._cuts(batches)
        return self.record.between(cuts[0], cuts[-1], batches.first - 1)

    def _stays(self, rows: pa.Table, batches: Batches) -> tuple[Array, Array]:
        """For each basket, the range of these batches after which it is in the window."""
        enter = np.maximum(rows["batch"].to_numpy() - batches.first, 0)
        leave = np.searchsorted(self._cuts(batches)[1:], rows["tick"].to_numpy())
        return enter, np.maximum(enter, leave)

    def _cuts(self, batches: Batches) -> Array:
        """The last tick that is outside the window, before the batches and after each."""
        return batches.clocks - self._length

    @cached_property
    def _length(self) -> int:
        assert self.settings.span
        return self.settings.span.ticks


def _opens_block(batches: Batches, totals: Array) -> Array:
    """Which batches begin a block. A block holds all the baskets of each of its windows."""
    moved = batches.sizes + np.maximum(-np.diff(totals, prepend=0), 0)
    return np.asarray(np.diff(np.cumsum(moved / np.maximum(totals, 1)) // BLOCK, prepend=-1) > 0)
