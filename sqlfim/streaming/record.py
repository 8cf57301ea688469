"""A stream's catalog row, and the tables that belong to it."""

from dataclasses import dataclass, field
from typing import Any, Self

from sqlfim.errors import NotFoundError, ParameterError
from sqlfim.store.catalog import Record
from sqlfim.store.steps import Sql, compose, number, step
from sqlfim.store.store import Store
from sqlfim.streaming.settings import Settings

#: Ticks before and after any basket's.
FIRST_TICK, LAST_TICK = -(2**62), 2**62
_TABLES = ("items", "baskets", "members", "vectors", "answers", "events", "batch_ids", "sources")


@dataclass(frozen=True)
class StreamRecord(Record):
    """A stream's settings, and how far it has come."""

    TABLE = "streams"
    JSON = ("settings", "state")

    stream_id: int
    name: str
    settings: dict[str, Any]
    batches: int = 0
    baskets: int = 0
    late: int = 0
    skipped_batches: int = 0
    skipped: bool = False
    events: int = 0
    clock: int = 0
    state: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def opened(cls, store: Store, name: str, **given: Any) -> Self:
        """The stream of that name, made with the `given` settings if there is none."""
        known = {stream.name: stream for stream in cls.all(store)}
        if record := known.get(name):
            stored = Settings.of(**record.settings).reopened(name, **given).stored()
            return record if stored == record.settings else record.update(store, settings=stored)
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

    def between(self, after: int, until: int = LAST_TICK, batch: int = LAST_TICK) -> Sql:
        """Its baskets with ticks in (after, until], up to a batch."""
        return self.step("baskets", after=number(after), until=number(until), batch=number(batch))

    def insert(self, store: Store, table: str, rows: Any) -> None:
        if len(rows):
            store.run(self.step("insert", table=Sql(f"stream_{table}"), rows=rows))

    def remove(self, store: Store, table: str, condition: str = "true", **values: Any) -> None:
        where = compose(condition, **values)
        store.run(self.step("delete", table=Sql(f"stream_{table}"), condition=where))

    def drop(self, store: Store) -> None:
        self.delete(store, *(f"stream_{table}" for table in _TABLES))
