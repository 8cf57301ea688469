"""Commits batches to a stream: the baskets, the window's state, the answer and the events."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.packing import HEAD_BITS, Array, flat, nested
from sqlfim.store.store import Store
from sqlfim.streaming.adaptive import Adaptive
from sqlfim.streaming.cbsw import Cbsw
from sqlfim.streaming.events import Events, midpoints, spelled
from sqlfim.streaming.exact import Exact
from sqlfim.streaming.record import FIRST_TICK, StreamRecord
from sqlfim.streaming.settings import Settings
from sqlfim.streaming.tracked import Tracked
from sqlfim.streaming.window import Batches, Verdict, Window

#: The labels that no retained basket has are dropped when there are this many, and twice as many
#: as the last time.
VOCABULARY_FROM = 10_000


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
    #: What the reader skipped or merged.
    notes: tuple[str, ...] = ()

    def __add__(self, other: "Progress") -> "Progress":
        return Progress(
            *(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )


class Engine:
    """A stream's state in memory. It is worth keeping only while its `record` is the file's."""

    def __init__(self, store: Store, record: StreamRecord) -> None:
        self.store, self.record = store, record
        self.settings = Settings.of(**record.settings)
        labels = store.arrow(record.step("items"))["label"].to_pylist()
        self.vocabulary = Vocabulary(labels, self.settings.fold_case)
        stored = store.arrow(record.step("vectors"))
        vectors = {
            name.as_py(): np.asarray(row.values) for name, row in zip(*stored.columns, strict=True)
        }
        self.tracked = Tracked(store.arrow(record.step("members"))["codes"], vectors)
        kinds: dict[str, type[Window]] = {"adaptive": Adaptive, "cbsw": Cbsw}
        self.window = kinds.get(self.settings.window, Exact)(store, record, self.tracked)

    def push(self, chunk: pa.Table, batch_size: int) -> tuple[Progress, pa.Table]:
        """Add a chunk's baskets, in the caller's transaction. Gives the batches' events as well."""
        record, tracked = self.record, self.tracked
        labels, codes, vectors = len(self.vocabulary.labels), tracked.codes, dict(tracked.vectors)
        ends = np.minimum(np.arange(0, len(chunk), batch_size) + batch_size, len(chunk)) - 1
        batches = self._batches(chunk, ends)
        record.insert(self.store, "baskets", batches.rows)

        events, done, skipped = Events(), 0, 0
        while done < len(batches):
            for verdict in self.window.advance(batches[done:]):
                events.note(batches.first + done, tracked, verdict)
                done, skipped = done + 1, skipped + verdict.skipped
        listed = events.table(
            self.vocabulary.labels, batches.first, self._times(chunk, ends, batches)
        )

        clock = int(batches.clocks[-1])
        expired = min(clock - self.settings.retained.ticks, self.window.needed_after)
        record.remove(self.store, "baskets", "tick <= $expired", expired=expired)
        self._save_labels(labels)
        self._save_tracked(codes, vectors)
        self._save_answer(verdict)
        self._save_events(listed)
        progress = Progress(len(batches), len(chunk), len(chunk) - len(batches.rows), skipped)
        self.record = record.update(
            self.store,
            batches=record.batches + progress.batches,
            baskets=record.baskets + progress.baskets,
            late=record.late + progress.late,
            skipped_batches=record.skipped_batches + skipped,
            skipped=verdict.skipped,
            events=record.events + len(listed),
            clock=clock,
            state=dict(self.window.state),
        )
        return progress, listed

    def _batches(self, chunk: pa.Table, ends: Array) -> Batches:
        """Pack the baskets and give each its tick, leaving out the late ones."""
        first, clock, window = self.record.batches + 1, self.record.clock, self.settings.span
        ticks = _ticks(chunk) if self.settings.timed else clock + 1 + np.arange(len(chunk))
        clocks = np.maximum(np.maximum.accumulate(ticks), clock)
        batch = first + np.searchsorted(ends, np.arange(len(chunk)))
        rows = pa.table({"batch": batch, "tick": ticks, "items": chunk["items"]})
        if window and window.timed:
            rows = rows.filter((ticks > clocks - window.ticks) & (ticks > FIRST_TICK))
        packed = self.vocabulary.pack(rows["items"])
        rows = pa.table([*rows.columns[:2], *packed.columns], ["batch", "tick", "head", "tail"])
        return Batches(rows, first, np.append(clock, clocks[ends]))

    def _times(self, chunk: pa.Table, ends: Array, batches: Batches) -> pa.Array:
        """When each batch ended, if the baskets have times."""
        if self.settings.timed:
            return pa.array(batches.clocks[1:], pa.timestamp("us"))
        if "time" in chunk.column_names:
            return chunk["time"].take(ends)
        return pa.nulls(len(ends), pa.timestamp("us"))

    def _save_labels(self, stored: int) -> None:
        if len(self.vocabulary.labels) > max(
            2 * self.window.state.get("labels", 0), VOCABULARY_FROM
        ):
            self._forget_labels()
            self.record.remove(self.store, "items")
            stored = 0
        new = self.vocabulary.labels[stored:]
        self.record.insert(
            self.store, "items", pa.table({"code": stored + np.arange(len(new)), "label": new})
        )

    def _forget_labels(self) -> None:
        """Close the gaps that unused codes leave. Heads stay as they are, and tails in order."""
        labels = self.vocabulary.labels
        in_baskets = self.store.arrow(self.record.step("used_codes"))["code"].to_numpy()
        in_head = np.arange(min(HEAD_BITS, len(labels)))
        used = np.unique(np.concatenate([in_head, in_baskets, flat(self.tracked.codes)[1]]))
        self.window.state["labels"] = len(used)
        if len(used) == len(labels):
            return
        new_codes = np.zeros(len(labels), np.int32)
        new_codes[used] = np.arange(len(used))

        def recoded(lists: Any) -> pa.Array:
            lengths, codes = flat(lists)
            return nested(lengths, new_codes[codes])

        with self.store.function(recoded, ["INTEGER[]"], "INTEGER[]") as function:
            self.store.run(self.record.step("recode", recoded=function))
        self.tracked.codes = recoded(self.tracked.codes)
        self.vocabulary = Vocabulary(
            map(labels.__getitem__, used.tolist()), self.settings.fold_case
        )

    def _save_tracked(self, codes: pa.Array, vectors: dict[str, Array]) -> None:
        """Write what is no longer the stored `codes` and `vectors`."""
        store, record, tracked = self.store, self.record, self.tracked
        if tracked.codes is not codes:
            items = spelled(tracked.codes, self.vocabulary.labels)
            members = {"member": np.arange(len(tracked)), "codes": tracked.codes, "items": items}
            record.remove(store, "members")
            record.insert(store, "members", pa.table(members))
        stale = [name for name, old in vectors.items() if tracked.vectors.get(name) is not old]
        fresh = {name: new for name, new in tracked.vectors.items() if vectors.get(name) is not new}
        record.remove(store, "vectors", "list_contains($stale::VARCHAR[], name)", stale=stale)
        numbers = nested(np.full(len(fresh), len(tracked)), np.concatenate([[], *fresh.values()]))
        record.insert(store, "vectors", pa.table({"name": list(fresh), "numbers": numbers}))

    def _save_answer(self, verdict: Verdict) -> None:
        members = np.flatnonzero(verdict.frequent)
        baskets = np.broadcast_to(verdict.baskets, len(self.tracked))[members].round()
        supports = verdict.supports[members]
        answer = {
            "member": members,
            "count": (supports * baskets).round().astype(np.int64),
            "window_baskets": baskets.astype(np.int64),
            "support": supports,
            "midpoint": midpoints(verdict, members),
        }
        self.record.remove(self.store, "answers")
        self.record.insert(self.store, "answers", pa.table(answer))

    def _save_events(self, events: pa.Table) -> None:
        """Keep the latest events, and the rest of the batch that the oldest of them is in."""
        if len(events):
            batch = events["batch"].to_numpy()
            serial = self.record.events + batch.searchsorted(batch, "right")
            self.record.insert(self.store, "events", events.append_column("serial", [serial]))
            expired = int(serial[-1]) - self.settings.keep_events
            self.record.remove(self.store, "events", "serial <= $expired", expired=expired)


def _ticks(chunk: pa.Table) -> Array:
    microseconds = pc.cast(chunk["time"], pa.timestamp("us"), safe=False).cast(pa.int64())
    return np.asarray(microseconds.fill_null(FIRST_TICK))
