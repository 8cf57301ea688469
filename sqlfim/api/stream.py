"""A stream: the ways to add baskets to it, and the ways to its present and its past."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyRelation

from sqlfim.analysis.family import Family
from sqlfim.analysis.streams import StreamFamily
from sqlfim.api.reporting import StreamReporting
from sqlfim.errors import ParameterError
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.reading import Reading, read
from sqlfim.ingest.sources import stored_files
from sqlfim.kinds import Share, share, whole_number
from sqlfim.store.steps import Sql, compose, step
from sqlfim.store.store import Store
from sqlfim.streaming import history
from sqlfim.streaming.engine import Engine, Progress
from sqlfim.streaming.feeding import one_chunk
from sqlfim.streaming.record import StreamRecord
from sqlfim.streaming.settings import BATCH_SIZE, Settings
from sqlfim.streaming.writer import Writer
from sqlfim.words import percent, plural

_NOTICES = {
    "repeated": "Going on after the {:,} baskets that the stream has from this file (see --again).",
    "late": "Baskets that are older than the window, or have no time, are not being counted.",
    "skipped": "Itemsets are being skipped, for passing --max-itemsets. The baskets are kept.",
}


class Stream(StreamReporting):
    """A window over arriving baskets, and its frequent itemsets. Results are snapshots."""

    def __init__(self, store: Store, record: StreamRecord) -> None:
        self.store, self.name = store, record.name
        self._writer = Writer(store, record)
        self._settings = Settings.of(**record.settings)
        self.window = self._settings.window
        self.min_support = float(self._settings.min_support)

    @property
    def record(self) -> StreamRecord:
        return self._writer.record.now(self.store)

    @property
    def batches(self) -> int:
        return self.record.batches

    @property
    def baskets(self) -> int:
        return self.record.baskets

    @property
    def estimated(self) -> bool:
        return self._settings.span is None

    def push(self, source: Any, batch_id: str | int | None = None, **options: Any) -> Progress:
        """Add one batch, from anything that `load` takes and with its `options`.

        A batch whose `batch_id` the stream has had is passed over, so that a retry is safe.
        """
        chunks = self._read(source, options, live=False)
        progress = self._writer.push(one_chunk(chunks), None if batch_id is None else str(batch_id))
        return replace(progress, notes=tuple(chunks.tally.notes()))

    def feed(
        self,
        source: Any,
        *,
        batch_size: int = BATCH_SIZE,
        again: bool = False,
        share_file: bool = False,
        on_events: Callable[[pa.Table], None] | None = None,
        on_notice: Callable[[str], None] | None = None,
        **options: Any,
    ) -> Progress:
        """Add a whole source, in batches. A file goes on from where it stopped, unless `again`.

        `on_events` gets the events of each commit, and `on_notice` a line when baskets are first
        passed over or found late, or itemsets skipped. `share_file` lets other processes in between
        commits, at the price of every result that this database has given so far.
        """
        batch_size = whole_number(batch_size, "--batch-size")
        if share_file:
            self._writer.let_go()  # a pipe may be long in giving its first line
        total, notes = Progress(), []
        # Each file has a bookmark of its own, so it counts once under any pattern or list.
        files: list[Path | None] = [*stored_files(source)]
        for file in files or [None]:
            chunks = self._read(file or source, options, live=True)
            path = str(file) if file else None
            for progress, events in self._writer.feed(
                chunks, batch_size, path, again=again, share=share_file
            ):
                for kind, notice in _NOTICES.items():
                    if on_notice and getattr(progress, kind) and not getattr(total, kind):
                        on_notice(notice.format(getattr(progress, kind)))
                total += progress
                if on_events and events:
                    on_events(events.add_column(0, "stream", pa.repeat(self.name, len(events))))
            notes += chunks.tally.notes()
        return replace(total, notes=tuple(notes))

    def events(self) -> DuckDBPyRelation:
        """What has entered, left and changed, oldest first, as far back as events are kept."""
        return self._result(step("streaming/events", name=self.record.name))

    def trends(self, *, rare: Share | None = None) -> DuckDBPyRelation:
        """What is frequent now but was `rare` earlier, and the reverse.

        `rare` is a support, by default half of the minimum.
        """
        below = self._settings.min_support / 2 if rare is None else share(rare, "--rare")
        if below > self._settings.min_support:
            raise ParameterError(f"--rare is at most the minimum support, {self.min_support:g}.")
        return self._result(history.trends(Engine(self.store, self.record), below))

    def history(self, top: int = 10) -> DuckDBPyRelation:
        """The supports of the `top` itemsets over the retained baskets, in up to 60 periods."""
        top = whole_number(top, "top")
        return self._result(history.supports_over_time(Engine(self.store, self.record), top))

    def settings(self) -> dict[str, object]:
        record = self.record
        shown = {"min_support": self.min_support, "history": str(self._settings.retained)}
        known = record.settings | shown | {"batches": record.batches, "baskets": record.baskets}
        return {name: value for name, value in known.items() if value is not None}

    def summary(self) -> str:
        record = self.record
        found = plural(self.store.value(step("store/count", rows=record.step("answer"))), "itemset")
        lines = [
            f"Stream {self.name!r}: {found} at {percent(self.min_support)} or more, "
            f"after {plural(record.baskets, 'basket')} in {plural(record.batches, 'batch')}."
        ]
        if record.late:
            lines.append(
                f"Not counted: {plural(record.late, 'basket')} that came older than the window, or "
                "without a time."
            )
        if record.skipped_batches:
            lines.append(
                f"Itemsets were skipped after {plural(record.skipped_batches, 'batch')}"
                f"{', the last among them' if record.skipped else ''}: there were more than "
                f"{record.settings['max_itemsets']:,}. Their baskets are in the stream. Raise "
                "--max-itemsets, or start a stream with a higher --min-support or a --max-size."
            )
        if self.estimated:
            lines.append(f"Supports are estimates, each over its own {self.window} window.")
        elif not record.skipped:
            held = plural(record.state.get("baskets", 0), "basket")
            lines.append(f"The answer is exact for the {held} in the window of {self.window}.")
        return "\n".join(lines)

    def drop(self) -> None:
        """Remove the stream, with its baskets and events."""
        self.record.drop(self.store)

    def __repr__(self) -> str:
        return f"<Stream {self.name!r}: window {self.window}, min_support {self.min_support:g}>"

    @property
    def _family(self) -> Family:
        return StreamFamily(self.store, self.record.name, self.estimated, self._settings.fold_case)

    def _read(self, source: Any, options: dict[str, Any], live: bool) -> Reading:
        settings = self._settings
        settings.reopened(self.name, fold_case=options.get("fold_case"))
        options = options | {"time": options.get("time") or settings.time}
        if settings.timed and not options["time"]:
            raise ParameterError("A window that is a duration needs --time, to name the column.")
        return read(self.store, source, ReadOptions.of(**options), live=live)

    def _result(self, query: Sql) -> DuckDBPyRelation:
        return self.store.relation(compose("FROM $rows", rows=self.store.snapshot(query)))
