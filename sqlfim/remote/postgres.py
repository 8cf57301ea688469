"""A PostgreSQL table or view, read in one read-only transaction, which is the snapshot."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import pyarrow as pa
from pyarrow import json
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from sqlfim.errors import InputError, NotFoundError
from sqlfim.remote.table import Census, Link, Table, hash_limit
from sqlfim.remote.tally import Tally, added
from sqlfim.remote.urls import connected, translated
from sqlfim.store.steps import Sql, compose, identifier, joined, number, step
from sqlfim.store.store import Store, Traced

#: About the items that are fetched at a time.
FETCH = 1_000_000

_BASKET = pa.schema({"position": pa.int64(), "items": pa.list_(pa.string())})


class PostgresTable(Table):
    """Every basket has a `key`, as text: its id in a long table, or else where its row is."""

    def __init__(self, store: Store, link: Link, url: URL) -> None:
        self.store, self.connection = store, connected(url)
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            with translated():
                self.connection.exec_driver_sql(step("remote/postgres_begin").text)
            self._describe(link)
            ((rows, checksum),) = self._rows(
                step("remote/postgres_stamp", table=self.table, columns=self.stamped)
            )
            self.stamp = f"{rows}:{checksum}"
            on_failure.pop_all()

    def census(self) -> Census:
        ((baskets, longest),) = self._rows(step("remote/postgres_totals", baskets=self._baskets()))
        entries = compose("$item" if self.ids else "unnest($item)", item=self.item)
        items = step("remote/postgres_items", table=self.table, entries=entries, named=self.named)
        return Census(baskets, longest or 0, [spelling for (spelling,) in self._rows(items)])

    def draw(self, rate: float, seed: int) -> Iterator[pa.Table]:
        if self.bernoulli:
            # The seed is read as a double, and then hashed.
            arguments = {"percent": number(100.0 * rate), "seed": number(seed >> 10)}
            clause = compose("TABLESAMPLE BERNOULLI ($percent) REPEATABLE ($seed)", **arguments)
            drawn = self._baskets(clause)
        else:
            arguments = {"seed": number(seed), "limit": number(hash_limit(rate))}
            drawn = step("remote/postgres_draw", baskets=self._baskets(), **arguments)
        return self._fetch(drawn, Sql("hashtextextended(key, 0)"))

    def count(self, tally: Tally) -> pa.Table:
        chunks = (chunk["items"] for chunk in self._fetch(self._baskets(), number(0)))
        return added(self.store, tally.parts(self.store, chunks))

    def close(self) -> None:
        with suppress(SQLAlchemyError):  # the connection may be lost already
            self.connection.close()

    def _describe(self, link: Link) -> None:
        name = Sql("E'" + str(link.table).replace("\\", "\\\\").replace("'", "''") + "'")
        columns = self._rows(step("remote/postgres_columns", name=name))
        if not columns:
            raise NotFoundError(f"There is no table {link.table!r}: name it as in SQL.")
        is_array = {column.name: column.is_array for column in columns}
        ids, item = link.columns(is_array)
        if not is_array[item]:
            link.require_basket()
        self.table, self.item = Sql(columns[0].relation), identifier(item)
        self.ids = [] if is_array[item] else [identifier(name) for name in ids]
        # BERNOULLI picks the same places in every partition of a table, so those are hashed.
        self.bernoulli = not self.ids and columns[0].stored and not columns[0].partitioned
        self.named, stamped = Sql("true"), self.ids
        if self.ids:
            parts = joined(", ", (step("remote/postgres_id", id=name) for name in self.ids))
            self.key = compose("ROW($parts)::text" if self.ids[1:] else "$parts", parts=parts)
            self.named = compose("ROW($parts) IS NOT NULL", parts=parts)  # no part is NULL
        elif columns[0].stored:
            self.key, stamped = Sql("tableoid::text || ctid::text"), [Sql("tableoid, ctid")]
        else:
            # A view's rows have no address. Equal baskets may swap ranks, which changes nothing.
            self.key = compose("(row_number() OVER (ORDER BY $item))::text", item=self.item)
        self.stamped = joined(", ", [*stamped, self.item])

    def _baskets(self, sample: Sql | None = None) -> Sql:
        """(key, items)"""
        columns = {"table": self.table, "key": self.key, "item": self.item}
        if self.ids:
            return step("remote/postgres_long", named=self.named, **columns)
        return step("remote/postgres_lists", sample=sample or Sql(""), **columns)

    def _fetch(self, baskets: Sql, position: Sql) -> Iterator[pa.Table]:
        """As JSON lines, which Arrow parses with no Python object made for an item."""
        query = step("remote/postgres_json", baskets=baskets, position=position)
        started, size = time.perf_counter(), 1000
        with translated(), self._execute(query, stream_results=True) as result:
            while lines := result.scalars().fetchmany(size):
                chunk = _parsed("\n".join(lines).encode())
                size = max(1, FETCH * len(chunk) * 8 // chunk.nbytes)
                yield chunk
        self._trace(query, started)

    def _rows(self, query: Sql) -> Sequence[Any]:
        started = time.perf_counter()
        with translated():
            rows: Sequence[Any] = self._execute(query).all()
        self._trace(query, started)
        return rows

    def _execute(self, query: Sql, **options: bool) -> Any:
        return self.connection.exec_driver_sql(query.text, execution_options=options)

    def _trace(self, query: Sql, started: float) -> None:
        if self.store.trace:
            self.store.trace(Traced(str(query.step), time.perf_counter() - started, query.text))


def _parsed(lines: bytes) -> pa.Table:
    whole = json.ReadOptions(use_threads=False, block_size=len(lines) + 1)
    try:
        return json.read_json(pa.BufferReader(lines), whole, json.ParseOptions(_BASKET))
    except pa.ArrowInvalid:
        raise InputError("A basket is an array of one dimension, and some have more.") from None
