"""`Database.stream`."""

from datetime import timedelta
from typing import TYPE_CHECKING

from sqlfim.kinds import Share, text
from sqlfim.store.store import Store
from sqlfim.streaming.settings import Settings

if TYPE_CHECKING:
    from sqlfim.api.stream import Stream


class Streaming:
    """The part of `Database` that keeps streams."""

    store: Store

    def stream(
        self,
        name: str,
        *,
        min_support: Share | None = None,
        window: str | int | timedelta | None = None,
        max_size: int | None = None,
        history: str | int | timedelta | None = None,
        time: str | None = None,
        where: str | None = None,
        fold_case: bool | None = None,
        max_itemsets: int | None = None,
        keep_events: int | None = None,
    ) -> "Stream":
        """Create a stream, or reopen it. The options are those of `sqlfim stream`.

        When reopening, what is left out stays as it was. `max_itemsets` and `keep_events` may
        change; any other difference is refused.
        """
        from sqlfim.api.stream import Stream
        from sqlfim.streaming.record import StreamRecord

        record = StreamRecord.opened(self.store, text(name, "--name"), **Settings.given(locals()))
        return Stream(self.store, record)
