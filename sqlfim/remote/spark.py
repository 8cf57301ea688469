"""A Spark table or DataFrame: sampled on the cluster, and counted on its executors.

Spark reads its source anew for each job, and has no transaction to hold it still. So every pass
adds up a checksum of the rows that it really read, and is thrown away if that is not the stamp's.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from functools import partial, reduce
from io import StringIO
from operator import and_
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from py4j.protocol import Py4JError
from pyspark.errors import AnalysisException, PySparkException, PythonException
from pyspark.sql import Column, DataFrame, Observation, SparkSession, Window
from pyspark.sql import functions as sql
from pyspark.sql.types import ArrayType, StringType

from sqlfim.errors import ConflictError, InputError, ParameterError, StoreError
from sqlfim.remote import executor
from sqlfim.remote.counting import SCHEMA, CountingJob
from sqlfim.remote.table import Census, Link, RemoteTable, changed_while_read, hash_limit


class SparkTable(RemoteTable):
    """`rows` are (position, items, checksum), or if long (id, position, item, checksum)."""

    def __init__(self, link: Link, source: DataFrame | str) -> None:
        self._session = ExitStack()
        self._order: int | None = None
        with ExitStack() as on_failure, _translated():
            on_failure.callback(self.close)
            if isinstance(source, str):
                source = self._session.enter_context(_session(source)).table(str(link.table))
            self.rows = _rows(source, link)
            self.long = "id" in self.rows.columns
            self._checksum, order = self._stamp()
            self.stamp = f"{self._checksum}:{order}"
            on_failure.pop_all()

    def census(self) -> Census:
        with _translated():
            lengths = self._baskets().select(sql.size("items").alias("length"))
            ((baskets, longest),) = lengths.agg(sql.count("*"), sql.max("length")).collect()
            entries = self.rows.select("item" if self.long else sql.explode("items").alias("item"))
            items = entries.groupBy("item").count().toArrow().sort_by([("count", "descending")])
            self._confirm(self._stamp()[0])
        return Census(baskets, longest or 0, items["item"].combine_chunks())

    def draw(self, rate: float, seed: int) -> Iterator[pa.Table]:
        with _translated():
            # No shuffle follows the observation, so a task that is retried is counted once.
            seen = Observation()
            rows = self.rows.observe(seen, *_sums())
            rows = rows.where(sql.xxhash64(sql.lit(seed), "position") <= hash_limit(rate))
            drawn = rows.select("position", "item" if self.long else "items").toArrow()
            checksum, order = seen.get.get("checksum"), seen.get.get("order")
        self._confirm(checksum)
        if self._order not in (None, order):
            raise ConflictError(
                "The linked rows came in another order for the second draw, so the sample cannot "
                "be extended. Write them to a Parquet table, and link that."
            )
        self._order = order
        if self.long:
            drawn = drawn.group_by("position").aggregate([("item", "list")])
            drawn = drawn.rename_columns({"item_list": "items"})
        for batch in drawn.to_batches(100_000):
            yield pa.table(batch)

    def count(self, job: CountingJob) -> pa.Table:
        with _translated():
            parts = self._baskets().mapInArrow(partial(executor.count, job), executor.COLUMNS)
            sums = (sql.sum(name).alias(name) for name in ("count", "excess"))
            total = parts.groupBy("codes", "member").agg(*sums).toArrow().cast(SCHEMA)
        is_checksum = pc.equal(pc.list_value_length(total["codes"]), 0)
        self._confirm(pc.sum(total["count"].filter(is_checksum)).as_py())
        return total.filter(pc.invert(is_checksum))

    def close(self) -> None:
        with suppress(StoreError), _translated():
            self._session.close()

    def _baskets(self) -> DataFrame:
        if not self.long:
            return self.rows.select("items", "checksum")
        items, checksum = sql.collect_list("item"), sql.sum("checksum")
        return (
            self.rows.groupBy("id").agg(items.alias("items"), checksum.alias("checksum")).drop("id")
        )

    def _stamp(self) -> tuple[int | None, int | None]:
        ((checksum, order),) = self.rows.agg(*_sums()).collect()
        return checksum, order

    def _confirm(self, checksum: int | None) -> None:
        if checksum != self._checksum:
            raise changed_while_read()


def _rows(frame: DataFrame, link: Link) -> DataFrame:
    ids, item = link.columns(frame.columns)
    if frame.schema[item].dataType.typeName() == "array":
        return _list_rows(frame, sql.coalesce(_column(frame, item), sql.array()))
    link.require_basket()
    parts = [_id(frame, name) for name in ids]
    named = reduce(and_, (part.isNotNull() for part in parts))
    key = sql.struct(*parts) if parts[1:] else parts[0]
    rows = frame.where(named).select(key.alias("id"), _column(frame, item).alias("item"))
    return rows.withColumns({"position": sql.xxhash64("id"), "checksum": _small_hash("id", "item")})


def _list_rows(frame: DataFrame, items: Column) -> DataFrame:
    """A basket's position must be the same in every draw."""
    if _is_shuffled(frame):
        # Rows, and items collected from them, then come in any order. So a basket is known by its
        # items and its rank among equal baskets, which may swap ranks with no effect.
        items = sql.sort_array(items)
        rank = sql.row_number().over(Window.partitionBy("items").orderBy("items"))
        position = sql.xxhash64("items", sql.size("items"), rank)  # a hash skips NULL items
    else:
        position = sql.monotonically_increasing_id()
    rows = frame.select(items.alias("items"))
    return rows.withColumns({"position": position, "checksum": _small_hash("items")})


def _is_shuffled(frame: DataFrame) -> bool:
    with redirect_stdout(StringIO()) as plan:
        frame.explain()
    return "Exchange" in plan.getvalue()


def _id(frame: DataFrame, name: str) -> Column:
    """A part of a basket's id. Text is trimmed, and NULL if it is blank."""
    column = _column(frame, name)
    if not isinstance(frame.schema[name].dataType, StringType):
        return column
    return sql.nullif(sql.btrim(column, sql.lit(" \t\r\n")), sql.lit(""))


def _column(frame: DataFrame, name: str) -> Column:
    """A column whose text is compared by bytes: a collation may join what a load keeps apart."""
    column, kind = sql.col("`" + name.replace("`", "``") + "`"), frame.schema[name].dataType
    if isinstance(kind, ArrayType) and isinstance(kind.elementType, StringType):
        return column.cast(ArrayType(StringType()))
    return column.cast(StringType()) if isinstance(kind, StringType) else column


def _small_hash(*columns: str) -> Column:
    """Of 32 bits, so that billions of them add up without overflow."""
    return sql.shiftright(sql.xxhash64(*columns), 32)


def _sums() -> tuple[Column, Column]:
    """Checksums of the rows, and of the rows at their positions."""
    order = _small_hash("position", "checksum")
    return sql.sum("checksum").alias("checksum"), sql.sum(order).alias("order")


@contextmanager
def _session(url: str) -> Iterator[SparkSession]:
    """A Connect session for the block, or the one session that a process can have with a master."""
    if url.startswith("sc://"):
        with SparkSession.builder.remote(url).create() as session:
            yield session
        return
    session = SparkSession.getActiveSession()
    if session is None:
        quiet: dict[str, Any] = {"spark.ui.showConsoleProgress": False, "spark.log.level": "ERROR"}
        session = SparkSession.builder.master(url).appName("sqlfim").config(map=quiet).getOrCreate()
    if session.conf.get("spark.master") != url:
        raise ConflictError(f"This process has a Spark session, and not with {url}: stop it first.")
    yield session


@contextmanager
def _translated() -> Iterator[None]:
    """Spark has retried by now. What is not the table's fault leaves a run to be resumed."""
    try:
        yield
    except (PySparkException, Py4JError, ConnectionError) as error:
        text = str(getattr(error, "java_exception", error))
        lines = [line.strip() for line in text.splitlines() if line.strip()] or ["no answer"]
        if isinstance(error, PythonException):
            lines = [line for line in lines if re.match(r"[\w.]+Error: ", line)][-1:] or lines
        reason = lines[0].rstrip(".;")
        if "INVALID_CONNECT_URL" in text:  # Spark would quote the URL, and with it any token
            raise ParameterError("A Connect URL is like sc://host:15002/;use_ssl=true.") from None
        if isinstance(error, AnalysisException):
            raise InputError(f"Spark cannot read the table: {reason}.") from None
        hint = " Install sqlfim on every executor." if "No module named" in reason else ""
        raise StoreError(f"Spark failed: {reason}.{hint}") from None
