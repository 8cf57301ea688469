"""A window of fixed length, whose frequent itemsets are exact after every batch.

A *recount* mines the window somewhat below its threshold, and tracks what it finds. A *slide* then
counts only the baskets that come and go. Every untracked itemset holds one from the tracked
family's negative border, so its count is at most the *ceiling*: what the recount let slip, and the
most that any border itemset has gained since. The window is mined again when the ceiling reaches
the threshold. A small window is not worth sliding, so those of many batches are mined together.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sqlfim.mining.miner import Mined
from sqlfim.mining.search import NEVER
from sqlfim.packing import Array, spans
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store
from sqlfim.streaming.border import BorderGains
from sqlfim.streaming.moves import Moves
from sqlfim.streaming.record import StreamRecord
from sqlfim.streaming.state import State, per_member
from sqlfim.streaming.tracked import by_root
from sqlfim.streaming.window import LEAST_COUNT, Batches, Verdict, Window, rooted

#: Mining a window costs no more than a slide, up to this many baskets or this many batches.
SMALL_WINDOW, FEW_BATCHES = 2000, 4
#: The baskets of all the small windows that are mined in one pass.
PASS_BASKETS = 300_000
#: Small windows that differ by less than this share of their baskets are mined as one block.
BLOCK = 1 / 8
#: The batches that are attempted at once: so many at first, and then this many times as many as
#: the last attempt got through.
FIRST_STRIDE, STRIDE_GROWTH = 64, 3

#: The most that a recount mines below the threshold, as a share of it.
MOST_SLACK = 0.5
#: The slack is cut by the first factor when it finds too many itemsets. It grows by the second when
#: it finds less than this share of the limit.
SLACK_CUT, SLACK_GROWTH, ROOMY = 3, 1.5, 0.25


@dataclass(slots=True)
class ExactState(State):
    """What a window of fixed length stores, besides its baskets."""

    TABLE = "exact_windows"
    MEMBER_TABLE = "exact_counts"

    #: How many baskets are in the window.
    baskets: int = 0
    #: No untracked itemset's count is above this. Without one, the next batch needs a recount.
    ceiling: int | None = None
    #: The support down to which the last recount mined, and the slack that the next will try.
    tracked_from: float | None = None
    slack: float = MOST_SLACK
    #: Each member's count in the window. It is unknown while itemsets are being skipped.
    count: Array = per_member()


class Exact(Window[ExactState]):
    STATE = ExactState

    def __init__(self, store: Store, record: StreamRecord) -> None:
        super().__init__(store, record)
        assert self.settings.span
        self._length = self.settings.span.ticks
        self._border = BorderGains()
        self._stride = FIRST_STRIDE

    def advance(self, batches: Batches) -> Iterator[Verdict]:
        forwards = np.logical_and.accumulate(np.diff(batches.clocks) >= 0).sum()
        if not forwards:  # the clock has taken back a leap
            yield self._afresh(int(batches.clocks[1]), batches.first)
            return
        batches = batches[: min(forwards, self._stride)]
        totals = self._totals(batches)
        is_large = totals[0] > max(SMALL_WINDOW, FEW_BATCHES * batches.sizes[0])
        verdicts = self._slide_or_recount if is_large else self._recount_small
        done = 0
        for verdict in verdicts(batches, totals):
            done += 1
            yield verdict
        self._stride = STRIDE_GROWTH * done

    def amend(self, old: pa.Table, new: pa.Table, clock: int) -> Verdict:
        return self._afresh(clock, batch=None)

    def recode(self, codes: pa.Array) -> None:
        super().recode(codes)
        self._border = BorderGains()  # its tallies go by the old codes

    def _slide_or_recount(self, batches: Batches, totals: Array) -> Iterator[Verdict]:
        """Slide for as long as that is safe, and recount after the first batch where it is not."""
        slid = 0
        for counts in self._slide(batches, totals):
            yield self._verdict(counts, totals[slid])
            slid += 1
        if slid < len(batches):
            window = self._window(int(batches.clocks[slid + 1]), batches.first + slid)
            yield self._recount(window, totals[slid], to_slide=True)

    def _slide(self, batches: Batches, totals: Array) -> Iterator[Array]:
        """The counts after each batch, for as long as no untracked itemset can be frequent."""
        state, min_counts = self.state, self.min_counts(totals)
        if state.ceiling is None or state.tracked_from is None:
            return
        # To list every border itemset that occurs would be slow. So each is granted the count that
        # the likeliest of them expect in a batch, and is listed only if it has more.
        granted = (state.tracked_from * batches.sizes).astype(np.int64)
        ceilings = state.ceiling + np.cumsum(granted)
        # Gains only raise the ceilings, so it is no use to count past the first that is too high.
        hopeful = int(np.logical_and.accumulate(ceilings < min_counts).sum())
        if not hopeful:
            return
        batches, granted, ceilings = batches[:hopeful], granted[:hopeful], ceilings[:hopeful]
        counted = self._count_moves(self._moves(batches), border_from=granted + 1)
        border = counted.filter(counted["member"].is_null())
        batch = border["root"].to_numpy() // 2
        gains = border["count"].to_numpy() - granted[batch]
        ceilings += self._border.add(border["codes"], batch, gains, len(batches))
        counts = _running(state.count, counted, len(batches))
        for ceiling, min_count in zip(ceilings, min_counts[:hopeful], strict=True):
            if ceiling >= min_count:
                return
            state.ceiling = int(ceiling)
            yield next(counts)

    def _afresh(self, clock: int, batch: int | None) -> Verdict:
        """Recount, with no trust in what was counted before."""
        window = self._window(clock, batch)
        total = self.store.value(step("store/count", rows=window))
        return self._recount(window, total, to_slide=total > SMALL_WINDOW)

    def _recount(self, window: Sql, total: int, *, to_slide: bool) -> Verdict:
        """Mine one window. It takes some slack for the next batches `to_slide`."""
        self.state.ceiling, totals = None, np.array([total])
        found = self._mine_with_slack(window, totals) if to_slide and not self.skipped else None
        found = found or self.mine(window, totals, self.min_counts(totals))
        places = self.track(self.reported, found.itemsets["codes"]).found
        if found.skipped.any():
            return self._verdict(None, total)
        counts = np.full(len(self.tracked), np.nan)
        counts[places] = found.itemsets["count"].to_numpy()
        if (fallen := np.isnan(counts)).any():  # their events say how far they fell
            (counts[fallen],) = self.tracked.counts(self.store, window, 1, fallen)
        return self._verdict(counts, total)

    def _mine_with_slack(self, window: Sql, totals: Array) -> Mined | None:
        """Mine below the threshold, as far as was affordable the last time, and set the ceiling."""
        state = self.state
        lowered = np.ceil(self.min_counts(totals) * (1 - state.slack)).astype(np.int64)
        lowered = np.maximum(lowered, LEAST_COUNT)
        found = self.mine(window, totals, lowered, spare=True)
        if found.skipped.any():
            state.slack /= SLACK_CUT
            return None
        if len(found.itemsets) < ROOMY * found.limit:
            state.slack = min(SLACK_GROWTH * state.slack, MOST_SLACK)
        state.ceiling, state.tracked_from = int(lowered[0]) - 1, float(lowered[0] / totals[0])
        self._border = BorderGains()
        return found

    def _recount_small(self, batches: Batches, totals: Array) -> Iterator[Verdict]:
        """Mine the windows of as many batches as fit one pass, and then count them by their moves.

        A block holds all the baskets of each of its windows, and is mined at the lowest of their
        thresholds. So what is frequent in a window is found in its block.
        """
        opens_block = _opens_block(batches, totals)
        fitting = max(int(np.searchsorted(np.cumsum(totals * opens_block), PASS_BASKETS)), 1)
        batches, totals, opens_block = batches[:fitting], totals[:fitting], opens_block[:fitting]
        first_end, last_end = batches.clocks[[1, -1]]
        last_batch = batches.first + len(batches) - 1
        windows = self.record.between(first_end - self._length, last_end, last_batch)
        if len(batches) == 1:
            yield self._recount(windows, totals[0], to_slide=False)
            return
        self.state.ceiling = None
        moves = Moves.of(self.store.arrow(windows), batches, self._length, afresh=True)
        blocks, sizes = _in_blocks(moves, opens_block)
        lowest = np.minimum.reduceat(self.min_counts(totals), np.flatnonzero(opens_block))
        found = self.mine(blocks, sizes, lowest, spare=True)
        if found.skipped.any():  # the limit is on each window, not on all together
            fewer = batches.fewer()
            yield from self._recount_small(fewer, totals[: len(fewer)])
            return
        self.track(self.reported, found.itemsets["codes"])
        counts = _running(np.zeros(len(self.tracked)), self._count_moves(moves), len(batches))
        yield from map(self._verdict, counts, totals)

    def _verdict(self, counts: Array | None, total: int) -> Verdict:
        """Settle on the members' `counts`. None stands for too many itemsets."""
        self.skipped = counts is None
        counts = np.full(len(self.tracked), np.nan) if counts is None else counts
        self.state.count, self.state.baskets = counts, int(total)
        frequent = counts >= self.min_count(total)
        return Verdict(frequent, counts / max(total, 1), total, self.skipped)

    def _count_moves(self, moves: Moves, border_from: Array | int = NEVER) -> pa.Table:
        """Count what batch k brings in root 2k, and what it pushes out in root 2k + 1."""
        coming, going = moves.coming, moves.going
        roots = np.concatenate([2 * moves.enter[coming], 2 * moves.leave[going] + 1])
        border = np.full(2 * moves.batches, NEVER)
        border[::2] = border_from
        return self.count(moves.rows.take(np.append(coming, going)), roots, len(border), border)

    def _totals(self, batches: Batches) -> Array:
        """The baskets in the window after each batch."""
        if self.settings.timed:
            return self.state.baskets + self._moves(batches).growth
        return np.asarray(np.minimum(batches.clocks[1:], self._length))

    def _moves(self, batches: Batches) -> Moves:
        """The moves of the batches' own baskets, and of the earlier ones that they move."""
        (start, end), earlier = batches.clocks[[0, -1]], batches.first - 1
        ranges = [(start - self._length, end - self._length)]
        if self.settings.timed:  # baskets that were ahead of the clock, and are reached now
            ranges.append((max(start, end - self._length), end))
        old = [self.store.arrow(self.record.between(*ticks, earlier)) for ticks in ranges]
        rows = pa.concat_tables([*(each.drop("root") for each in old), batches.rows])
        return Moves.of(rows, batches, self._length)

    def _window(self, clock: int, batch: int | None) -> Sql:
        """The baskets in the window that ends at `clock`, of those that had come by a `batch`."""
        return self.record.between(clock - self._length, clock, batch)


def _running(counts: Array, counted: pa.Table, batches: int) -> Iterator[Array]:
    """The counts after each batch, from those before and the counted moves."""
    moved = by_root(counted, 2 * batches, len(counts))
    for came, went in zip(moved, moved, strict=True):
        counts = counts + came - went
        yield counts


def _opens_block(batches: Batches, totals: Array) -> Array:
    """Whether each batch begins a block, since the window has changed enough since the last."""
    shrinkage = np.maximum(-np.diff(totals, prepend=0), 0)
    changed = np.cumsum((batches.sizes + shrinkage) / np.maximum(totals, 1))
    return np.asarray(np.diff(changed // BLOCK, prepend=-1) > 0)


def _in_blocks(moves: Moves, opens_block: Array) -> tuple[Sql, Array]:
    """The baskets, copied into a root for each block that they are in; and the roots' sizes."""
    block = np.cumsum(opens_block) - 1
    coming = moves.coming
    first, last = block[moves.enter[coming]], block[moves.leave[coming] - 1]
    copies = last + 1 - first
    roots = spans(first, copies)
    sizes = np.bincount(roots, minlength=block[-1] + 1)
    return rooted(moves.rows.take(np.repeat(coming, copies)), roots), sizes
