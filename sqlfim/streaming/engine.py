"""Commits batches to a stream: the baskets, the window's state, the answer and the events."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.packing import Array
from sqlfim.store.steps import number
from sqlfim.store.store import Store
from sqlfim.streaming.adaptive import Adaptive
from sqlfim.streaming.cbsw import Cbsw
from sqlfim.streaming.clock import FIRST_TICK, Clock
from sqlfim.streaming.events import Events, midpoints
from sqlfim.streaming.exact import Exact
from sqlfim.streaming.labels import Labels
from sqlfim.streaming.record import StreamRecord
from sqlfim.streaming.settings import Settings
from sqlfim.streaming.state import Turnover
from sqlfim.streaming.window import Batches, Verdict, Window

TIMESTAMP = pa.timestamp("us")
_ESTIMATED: dict[str, type[Window[Any]]] = {"adaptive": Adaptive, "cbsw": Cbsw}


@dataclass(frozen=True)
class Progress:
    """What a push or a feed added to a stream."""

    batches: int = 0
    baskets: int = 0
    #: Baskets that were not counted: older than the window as they came, or without a time.
    late: int = 0
    #: Batches after which there were more itemsets than the limit.
    skipped: int = 0
    #: Baskets that were passed over, because the stream had them already.
    repeated: int = 0
    #: Baskets that had to wait, since their times were far ahead of the window.
    ahead: int = 0
    #: Baskets that the stream had in part, and that were completed.
    amended: int = 0
    #: What was passed over, skipped or merged, in words.
    notes: tuple[str, ...] = ()

    def __add__(self, other: "Progress") -> "Progress":
        return Progress(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )


class Engine:
    """A stream's state in memory. It is worth keeping only while its `record` is the file's.

    Its methods work in the caller's transaction, and give their events as well as their progress.
    """

    def __init__(self, store: Store, record: StreamRecord) -> None:
        self.store, self.record = store, record
        self.settings = Settings.of(**record.settings)
        self.labels = Labels(store, record)
        self.clock = Clock(**{each.name: getattr(record, each.name) for each in fields(Clock)})
        self.window = _ESTIMATED.get(self.settings.window, Exact)(store, record)
        self._stored_ids = self.window.tracked.ids

    def push(self, chunk: pa.Table, batch_size: int) -> tuple[Progress, pa.Table]:
        """Add a chunk's baskets. Its columns other than `items` are stored with them."""
        first, size, start = self.record.batches + 1, len(chunk), self.clock.clock
        ends = np.minimum(np.arange(0, size, batch_size) + batch_size, size) - 1
        if self.settings.timed:
            assert self.settings.span
            ticks = ticks_of(chunk["time"])
            clocks, worth_storing, late = self.clock.advance(ticks, self.settings.span.ticks)
            times = pa.array(clocks[ends], TIMESTAMP, mask=clocks[ends] == FIRST_TICK)
        else:
            ticks = clocks = start + 1 + np.arange(size)
            self.clock.clock, worth_storing, late = start + size, None, 0
            has_times = "time" in chunk.column_names
            times = chunk["time"].take(ends) if has_times else pa.nulls(len(ends), TIMESTAMP)

        batch = first + np.arange(size) // batch_size
        rows = chunk.append_column("batch", [batch]).append_column("tick", [ticks])
        rows = self.packed(rows if worth_storing is None else rows.filter(worth_storing))
        self.record.insert(self.store, "stream_baskets", rows)
        rows = rows.select(["batch", "tick", "head", "tail"])
        batches = Batches(rows, first, np.append(start, clocks[ends]))
        progress, events = self._commit(self._verdicts(batches), times, baskets=size, late=late)
        return replace(progress, ahead=int(np.count_nonzero(ticks > self.clock.clock))), events

    def amend(self, old: pa.Table, new: pa.Table) -> tuple[Progress, pa.Table]:
        """Put `new` rows in the place of some `old` stored ones, or under a duration none.

        The fresh answer counts as a batch of its own.
        """
        self.record.remove_among(self.store, "stream_baskets", "rowid", old["row"])
        self.record.insert(self.store, "stream_baskets", new)
        verdict = self.window.amend(old, new, self.clock.clock)
        verdicts = [verdict] if verdict else []
        when = pa.array([self.clock.clock], TIMESTAMP) if self.settings.timed else new["time"][-1:]
        return self._commit(verdicts, when[: len(verdicts)], baskets=0, late=0)

    def withdraw(self, baskets: int, late: int) -> None:
        """Take baskets out of the stream's totals, since they are about to arrive again."""
        record = self.record
        self.record = record.update(
            self.store, baskets=record.baskets - baskets, late=max(record.late - late, 0)
        )

    def packed(self, rows: pa.Table) -> pa.Table:
        """The rows with `head` and `tail` in place of `items`."""
        packed = self.labels.vocabulary.pack(rows["items"])
        rows = rows.drop_columns("items")
        return rows.append_column("head", packed["head"]).append_column("tail", packed["tail"])

    def _verdicts(self, batches: Batches) -> Iterator[Verdict]:
        done = 0
        while done < len(batches):
            for verdict in self.window.advance(batches[done:]):
                done += 1
                yield verdict

    def _commit(
        self, verdicts: Iterable[Verdict], times: pa.Array, *, baskets: int, late: int
    ) -> tuple[Progress, pa.Table]:
        """Draw a verdict for each of the batches that end at the `times`, and store the outcome."""
        record, window, first = self.record, self.window, self.record.batches + 1
        events, skipped, last_verdict = Events(), 0, None
        for batch, last_verdict in enumerate(verdicts, first):
            events.note(batch, window, last_verdict)
            skipped += last_verdict.skipped
        listed = events.table(self.labels, first, times)

        self._expire_baskets()
        self._save_window()
        if last_verdict:
            self._save_answer(last_verdict)
        self._save_events(listed)
        self.record = record.update(
            self.store,
            batches=record.batches + len(times),
            baskets=record.baskets + baskets,
            late=record.late + late,
            skipped_batches=record.skipped_batches + skipped,
            skipped=window.skipped,
            events=record.events + len(listed),
            labels_kept=self.labels.kept,
            **vars(self.clock),
        )
        return Progress(len(times), baskets, max(late, 0), skipped), listed

    def _expire_baskets(self) -> None:
        expired = min(self.clock.earliest - self.settings.retained.ticks, self.window.needed_after)
        if expired > 0 or self.settings.timed:
            cut = number(expired)
            self.record.remove(self.store, "stream_baskets", "tick <= $cut", cut=cut)

    def _save_window(self) -> None:
        """Write the labels, the members and the window's state."""
        store, record, window, labels = self.store, self.record, self.window, self.labels
        turnover = Turnover.between(self._stored_ids, window.tracked.ids)
        unsaved, outdated = turnover.joined, turnover.left
        if labels.crowded and (recoded := labels.drop_unused(window.tracked.codes)):
            window.recode(recoded(window.tracked.codes))
            unsaved, outdated = np.ones_like(unsaved), self._stored_ids
        labels.save()
        record.remove_among(store, "stream_members", "member", outdated)
        if unsaved.any():
            ids, codes = turnover.ids[unsaved], window.tracked.codes.filter(unsaved)
            members = pa.table({"member": ids, "codes": codes, "items": labels.spelled(codes)})
            record.insert(store, "stream_members", members)
        window.state.save(store, record, turnover)
        self._stored_ids = turnover.ids

    def _save_answer(self, verdict: Verdict) -> None:
        tracked, members = self.window.tracked, np.flatnonzero(verdict.frequent)
        baskets = np.broadcast_to(verdict.baskets, len(tracked))[members].round()
        supports = verdict.supports[members]
        answer = {
            "member": tracked.ids[members],
            "count": (supports * baskets).round().astype(np.int64),
            "window_baskets": baskets.astype(np.int64),
            "support": supports,
            "midpoint": midpoints(verdict, members),
            "announced": self.window.announced[members],
        }
        self.record.replace(self.store, "stream_answers", pa.table(answer))

    def _save_events(self, events: pa.Table) -> None:
        """Keep the latest events, and the rest of the batch that the oldest of them is in."""
        if len(events):
            store, record, batch = self.store, self.record, events["batch"].to_numpy()
            serial = record.events + batch.searchsorted(batch, "right")
            record.insert(store, "stream_events", events.append_column("serial", [serial]))
            if (expired := int(serial[-1]) - self.settings.keep_events) > 0:
                record.remove(store, "stream_events", "serial <= $expired", expired=expired)


def ticks_of(times: pa.ChunkedArray) -> Array:
    microseconds = pc.cast(times, TIMESTAMP, safe=False).cast(pa.int64())
    return np.asarray(microseconds.fill_null(FIRST_TICK))
