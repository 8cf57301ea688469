"""A PostgreSQL table or view, read in one read-only transaction, which is the snapshot."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import pyarrow as pa
from pyarrow import json
from sqlalchemy import URL
from sqlalchemy.exc import SQLAlchemyError

from sqlfim.errors import InputError
from sqlfim.ingest.labels import one_array
from sqlfim.remote.copying import as_column
from sqlfim.remote.counting import CountingJob, added
from sqlfim.remote.postgres_shape import TableShape
from sqlfim.remote.table import Census, Link, RemoteTable, hash_limit
from sqlfim.remote.urls import connected, translated
from sqlfim.store.steps import Sql, compose, number, step
from sqlfim.store.store import Store, Traced

#: About the items that are fetched at a time.
FETCH = 1_000_000

_BASKET = pa.schema({"position": pa.int64(), "items": pa.list_(pa.string())})


class PostgresTable(RemoteTable):
    """Items travel as text, and are then spelled as a load would spell them."""

    def __init__(self, store: Store, link: Link, url: URL) -> None:
        self.store, self.connection = store, connected(url)
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            with translated():
                self.connection.exec_driver_sql(step("remote/postgres_begin").text)
            self.shape = shape = TableShape(self._rows, link)
            stamp = step("remote/postgres_stamp", table=shape.table, columns=shape.stamped)
            ((rows, checksum),) = self._rows(stamp)
            self.stamp = f"{rows}:{checksum}"
            on_failure.pop_all()

    def census(self) -> Census:
        totals = step("remote/postgres_totals", baskets=self.shape.baskets())
        ((baskets, longest),) = self._rows(totals)
        texts = pa.array([text for (text,) in self._rows(self.shape.spellings())], pa.string())
        return Census(baskets, longest or 0, self._as_loaded(texts))

    def draw(self, rate: float, seed: int) -> Iterator[pa.Table]:
        if self.shape.can_sample:
            # The seed is read as a double, and then hashed.
            arguments = {"percent": number(100.0 * rate), "seed": number(seed >> 10)}
            clause = compose("TABLESAMPLE BERNOULLI ($percent) REPEATABLE ($seed)", **arguments)
            drawn = self.shape.baskets(clause)
        else:
            arguments = {"seed": number(seed), "limit": number(hash_limit(rate))}
            drawn = step("remote/postgres_draw", baskets=self.shape.baskets(), **arguments)
        return self._fetch(drawn, Sql("hashtextextended(key, 0)"))

    def count(self, job: CountingJob) -> pa.Table:
        chunks = (chunk["items"] for chunk in self._fetch(self.shape.baskets(), number(0)))
        return added(self.store, job.parts(self.store, chunks))

    def close(self) -> None:
        with suppress(SQLAlchemyError):  # the connection may be lost already
            self.connection.close()

    def _as_loaded(self, texts: pa.Array) -> pa.Array:
        """Items' text, parsed by the driver and made a column just as in a copy of the table."""
        if self.shape.parsed_as is None:
            return texts
        from psycopg.adapt import Transformer
        from psycopg.pq import Format

        driver = self.connection.connection.driver_connection
        loader = Transformer(driver).get_loader(self.shape.parsed_as, Format.TEXT)
        coded = texts.dictionary_encode()
        values = [loader.load(text.encode()) for text in coded.dictionary.to_pylist()]
        return as_column("item", values).take(coded.indices)

    def _fetch(self, baskets: Sql, position: Sql) -> Iterator[pa.Table]:
        """As JSON lines, which Arrow parses with no Python object made for an item."""
        query = step("remote/postgres_json", baskets=baskets, position=position)
        started, size = time.perf_counter(), 1000
        with translated(), self._execute(query, stream_results=True) as result:
            while lines := result.scalars().fetchmany(size):
                chunk = _parsed("\n".join(lines).encode())
                size = max(1, FETCH * len(chunk) * 8 // chunk.nbytes)
                lists = one_array(chunk["items"])
                items = pa.ListArray.from_arrays(lists.offsets, self._as_loaded(lists.values))
                yield chunk.set_column(1, "items", items)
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
    one_block = json.ReadOptions(use_threads=False, block_size=len(lines) + 1)
    try:
        return json.read_json(pa.BufferReader(lines), one_block, json.ParseOptions(_BASKET))
    except pa.ArrowInvalid:
        raise InputError("A basket is an array of one dimension, and some have more.") from None
