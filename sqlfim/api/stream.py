"""A stream: the ways to add baskets to it, and the ways to its present and its past."""

from collections.abc import Callable, Iterable
from typing import Any

import pyarrow as pa

from sqlfim.analysis.family import Family
from sqlfim.analysis.result import Result, result
from sqlfim.analysis.streams import StreamFamily
from sqlfim.api.reporting import StreamReporting
from sqlfim.errors import ParameterError, warn
from sqlfim.ingest.options import DatasetOptions, ReadOptions
from sqlfim.kinds import Items, Share, labels, whole_number
from sqlfim.store.steps import step
from sqlfim.store.store import Store
from sqlfim.streaming.engine import Progress
from sqlfim.streaming.history import Extent, History
from sqlfim.streaming.record import StreamRecord
from sqlfim.streaming.settings import ITEMS_ALONE, FeedOptions, Settings, TrendOptions
from sqlfim.streaming.summary import summary
from sqlfim.streaming.writer import Writer

_NOTICES = {
    "late": "Baskets that are older than the window, or have no time, are not being counted.",
    "ahead": "A basket's time is far ahead of the window, which waits for the next to confirm it.",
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

    @property
    def extent(self) -> Extent:
        """The `baskets` in a fixed window now and, for a duration, `since` and `until` when."""
        return History(self.store, self.record).extent()

    def push(self, source: Any, batch_id: str | int | None = None, **options: Any) -> Progress:
        """Add one batch, from anything that `load` takes and with its `options`.

        A batch whose `batch_id` the stream has had is passed over, so that a retry is safe.
        """
        reading = self._writer.read(source, self._read_options(options), live=False)
        progress = self._writer.push(reading, None if batch_id is None else str(batch_id))
        return _told(progress, Progress(), warn)

    def feed(
        self,
        source: Any,
        *,
        batch_size: int | None = None,
        again: bool = False,
        share_file: bool = False,
        on_events: Callable[[pa.Table], None] | None = None,
        on_notice: Callable[[str], None] | None = None,
        **options: Any,
    ) -> Progress:
        """Add a whole source, in batches. Of a file, it adds only what is new, unless `again`.

        `on_events` gets the events of each commit. `on_notice` gets a line, in place of a warning,
        for what is passed over, late or skipped. `share_file` lets other processes in between
        commits, at the price of every result that this database has given so far.
        """
        feeding, total = FeedOptions.among(locals()), Progress()
        commits = self._writer.feed(source, self._read_options(options), feeding, share=share_file)
        for progress, events in commits:
            total += _told(progress, total, on_notice or warn)
            if on_events and events:
                on_events(events.add_column(0, "stream", pa.repeat(self.name, len(events))))
        return total

    def events(self, *, limit: int | None = None) -> Result:
        """What has entered, left and changed, oldest first, as far back as events are kept."""
        rows = self.store.arrow(step("streaming/events", name=self.record.name))
        return result(self.store, rows, hidden=["stream"], limit=limit)

    def trends(self, *, rare: Share | None = None, limit: int | None = None) -> Result:
        """What is frequent now but was `rare` earlier, and the reverse.

        `rare` is a support, by default half of the minimum.
        """
        below = TrendOptions.among(locals()).rare or self._settings.min_support / 2
        if below > self._settings.min_support:
            raise ParameterError(f"--rare is at most the minimum support, {self.min_support:g}.")
        rows, caveat = History(self.store, self.record).trends(below)
        return result(self.store, rows, caveat, limit=limit)

    def history(
        self, top: int = 10, *, itemsets: Iterable[Items] | None = None, limit: int | None = None
    ) -> Result:
        """Supports over the retained baskets, in up to 60 periods: (batch, items, support, time).

        They are those of the `top` itemsets, or of any `itemsets` that are given.
        """
        past = History(self.store, self.record)
        if itemsets is None:
            itemsets = past.most_frequent(whole_number(top, "top"))
        elif isinstance(itemsets, str) or not isinstance(itemsets, Iterable):
            raise ParameterError('itemsets is a list of itemsets, such as [["gin", "tonic"]].')
        return result(self.store, past.supports(map(labels, itemsets)), limit=limit)

    def settings(self) -> dict[str, object]:
        record = self.record
        shown = {"min_support": self.min_support, "history": str(self._settings.retained)}
        known = record.settings | shown | {"batches": record.batches, "baskets": record.baskets}
        return {name: value for name, value in known.items() if value is not None}

    def summary(self) -> str:
        return summary(self.store, self.record)

    def drop(self) -> None:
        """Remove the stream, with its baskets and events."""
        self.record.drop(self.store)

    def __repr__(self) -> str:
        return f"<Stream {self.name!r}: window {self.window}, min_support {self.min_support:g}>"

    @property
    def _family(self) -> Family:
        return StreamFamily(self.store, self.record.name, self.estimated, self._settings.fold_case)

    def _read_options(self, options: dict[str, Any]) -> ReadOptions:
        settings = self._settings
        if DatasetOptions.given(options).keys() - ReadOptions.declared().keys():
            raise ParameterError(ITEMS_ALONE)
        if options.get("where") and not settings.where:
            raise ParameterError(
                "A stream keeps one condition for all of its baskets, so give it when the stream "
                "is made, as in db.stream(name, where=...)."
            )
        settings.reopened(self.name, fold_case=options.get("fold_case"), where=options.get("where"))
        options = options | {
            name: options.get(name) or getattr(settings, name) for name in ("time", "where")
        }
        if settings.timed and not options["time"]:
            raise ParameterError("A window that is a duration needs --time, to name the column.")
        return ReadOptions.of(**options)


def _told(progress: Progress, before: Progress, tell: Callable[[str], None]) -> Progress:
    """Tell the user what is new in a commit's progress."""
    for kind, notice in _NOTICES.items():
        if getattr(progress, kind) and not getattr(before, kind):
            tell(notice)
    for note in progress.notes:
        tell(note)
    return progress
