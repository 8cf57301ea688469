"""A stream's catalog row, and the tables that belong to it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sqlfim.errors import NotFoundError, ParameterError
from sqlfim.store.catalog import Record
from sqlfim.store.steps import Sql, compose, identifier, number, step
from sqlfim.store.store import Store
from sqlfim.streaming.clock import FIRST_TICK, LAST_TICK
from sqlfim.streaming.settings import Settings

#: The tables in `sqlfim_store` whose rows carry a `stream_id`.
OWNED_TABLES = (
    *("stream_items", "stream_baskets", "stream_members", "stream_answers", "stream_events"),
    *("stream_batch_ids", "known_files"),
    *("exact_windows", "exact_counts"),
    *("adaptive_windows", "adaptive_totals", "adaptive_losses"),
    *("cbsw_windows", "cbsw_members", "cbsw_counts"),
)
#: Up to this many numbers are quicker written into a statement than joined from a table.
_WRITTEN_OUT = 30


@dataclass(frozen=True)
class StreamRecord(Record):
    """A stream's settings, and how far it has come."""

    TABLE = "streams"
    JSON = ("settings",)

    stream_id: int
    name: str
    settings: dict[str, Any]
    batches: int = 0
    baskets: int = 0
    late: int = 0
    skipped_batches: int = 0
    skipped: bool = False
    events: int = 0
    #: How many labels were left when the unused ones were last dropped.
    labels_kept: int = 0
    #: How its source's dates were found to be written, such as `day-first`.
    time_format: str | None = None
    #: Format 1 kept no basket's origin, and took the same id in another file for another basket.
    from_format1: bool = False
    #: These are the fields of a `Clock`.
    clock: int = 0
    waiting_tick: int | None = None
    rival_clock: int | None = None
    votes_for: int = 0
    votes_against: int = 0

    @classmethod
    def opened(cls, store: Store, name: str, **given: Any) -> Self:
        """The stream of that name, made with the `given` settings if there is none."""
        known = {stream.name: stream for stream in cls.all(store)}
        if record := known.get(name):
            before = Settings.of(**record.settings)
            after = before.reopened(name, **given)
            return record if after == before else record.update(store, settings=after.stored())
        if not given:
            raise NotFoundError.among("stream", str(name), known)
        if not name.strip():
            raise ParameterError("A stream needs a --name.")
        if "min_support" not in given:
            raise ParameterError(f"There is no stream {name!r} yet: give it a --min-support.")
        settings = Settings.of(**given)
        clock = FIRST_TICK if settings.timed else 0
        return cls.create(store, name=name, settings=settings.stored(), clock=clock)

    def now(self, store: Store) -> Self:
        """The row as it is now: another process may have added to the stream."""
        if found := self.all(store, stream_id=self.stream_id):
            return found[0]
        raise NotFoundError(f"The stream {self.name!r} has been dropped.")

    def step(self, name: str, /, **arguments: Any) -> Sql:
        """One of the steps in sql/streaming, for this stream."""
        return step(f"streaming/{name}", stream_id=number(self.stream_id), **arguments)

    def between(self, after: int, until: int = LAST_TICK, batch: int | None = None) -> Sql:
        """Its baskets with ticks in (after, until], up to a batch."""
        last = LAST_TICK if batch is None else batch
        return self.step("baskets", after=number(after), until=number(until), batch=number(last))

    def select(self, store: Store, table: str) -> pa.Table:
        """Its rows in one of the owned tables, in no order."""
        return store.arrow(self.step("select", table=identifier(table)))

    def insert(self, store: Store, table: str, rows: pa.Table) -> None:
        if len(rows):
            store.run(self.step("insert", table=identifier(table), rows=rows))

    def set(self, store: Store, table: str, assignments: Sql) -> None:
        store.run(self.step("update", table=identifier(table), assignments=assignments))

    def remove(self, store: Store, table: str, condition: str = "true", **values: Any) -> None:
        where = compose(condition, **values)
        store.run(self.step("delete", table=identifier(table), condition=where))

    def remove_among(self, store: Store, table: str, column: str, integers: ArrayLike) -> None:
        values = np.asarray(integers)
        if len(values) > _WRITTEN_OUT:
            among = compose("FROM $listed", listed=pa.table({"value": values}))
        else:
            among = Sql(", ".join(number(value).text for value in values))
        if len(values):
            self.remove(store, table, "$key IN ($among)", key=identifier(column), among=among)

    def replace(self, store: Store, table: str, rows: pa.Table) -> None:
        self.remove(store, table)
        self.insert(store, table, rows)

    def drop(self, store: Store) -> None:
        self.delete(store, *OWNED_TABLES)
