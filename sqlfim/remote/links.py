"""Makes a linked dataset, and opens its table for a run."""

import re
import secrets
import weakref
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from importlib.util import find_spec
from typing import Any

import numpy as np
import pyarrow as pa

from sqlfim.errors import ConflictError, InputError, ParameterError
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.parameters import ITEM_LEVEL, Question
from sqlfim.remote import urls
from sqlfim.remote.options import LinkOptions
from sqlfim.remote.selection import LinkedSelection
from sqlfim.remote.table import Link, RemoteTable
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import step
from sqlfim.store.store import Store

_SPARK_URL = re.compile(r"(sc|spark|k8s)://|yarn$|local$|local(-cluster)?\[")

#: What the file must not or cannot hold, by address: URLs with their secrets, and DataFrames.
_sources: dict[str, Any] = {}


def create(store: Store, source: Any, asked: LinkOptions) -> Dataset:
    """Take a census of the table, and store it as a dataset."""
    name = asked.name or asked.table or "baskets"
    if isinstance(source, str) == (asked.table is None):
        raise ParameterError("A URL needs a --table, and a DataFrame takes none.")
    if not asked.replace and Dataset.all(store, name=name):
        Dataset.claim(store, name, False)  # refuses, before the table is read
    link = Link(*_place(source), asked.table, asked.basket, asked.item)
    with closing(_open(store, link, source)) as snapshot:
        values, items = _census(store, link, snapshot)
    _sources[link.address] = source
    return _save(store, name, values, items)


def select(store: Store, dataset: Dataset, question: Question, afresh: bool) -> LinkedSelection:
    """The table as it is now. If it has changed, it is refused unless it may be read `afresh`."""
    for option in ("where", "by"):
        if getattr(question, option):
            raise ParameterError(
                f"--{option} needs a loaded dataset: a link reads only basket ids and items. "
                "Link a view or a DataFrame of the rows that you want, or load them with --keep."
            )
    if set(question.level) - {ITEM_LEVEL}:
        raise ParameterError(
            "--level needs a loaded dataset: a link counts items as the table has them. "
            "Link it again with the category's column as its --item, or load it."
        )
    link = Link(**dataset.link or {})
    with ExitStack() as on_failure:
        snapshot = _open(store, link, _sources.get(link.address, link.address))
        on_failure.callback(snapshot.close)
        if snapshot.stamp == link.stamp:
            items = store.arrow(dataset.item_rows)
        elif afresh:
            values, items = _census(store, link, snapshot)
            # Under a new id, so that no earlier run takes it for the data that it saw.
            dataset = (
                replace(dataset, **values)
                if store.read_only
                else _save(store, dataset.name, values, items)
            )
        else:
            raise ConflictError(
                f"The table behind {dataset.name!r} has changed since it was mined. Mine it again."
            )
        on_failure.pop_all()
    selection = LinkedSelection(store, dataset, question, snapshot, items)
    weakref.finalize(selection, snapshot.close)
    return selection


def _place(source: Any) -> tuple[str, str]:
    """A source's engine, and its address without any secret."""
    if hasattr(source, "sparkSession"):
        return "spark", f"dataframe:{secrets.token_hex(8)}"
    if isinstance(source, str) and _SPARK_URL.match(source) and "@" not in source.split(";")[0]:
        # Any parameter of a Connect URL that Spark does not know is a header, perhaps a secret one.
        host, *options = source.split(";")
        public = ("use_ssl=", "user_id=", "user_agent=", "grpc_max_message_size=")
        return "spark", ";".join([host, *(each for each in options if each.startswith(public))])
    if urls.is_url(source) and (url := urls.parsed(source)).get_backend_name() == "postgresql":
        return "postgresql", urls.public(url)
    raise ParameterError(
        "A link is to a postgresql:// URL, a Spark master or sc:// URL, or a Spark DataFrame. "
        "`sqlfim load` copies from other sources."
    )


def _open(store: Store, link: Link, source: Any) -> RemoteTable:
    store.report("Checking the linked table")
    if link.engine == "postgresql":
        from sqlfim.remote.postgres import PostgresTable

        return PostgresTable(store, link, urls.parsed(source))
    if link.table is None and isinstance(source, str):
        raise InputError(
            "This dataset was linked to a DataFrame of another process. Link it again with "
            "replace=True, or link a URL and a table, which last."
        )
    if find_spec("pyspark") is None:
        raise InputError("A link to Spark needs PySpark: install sqlfim's extra `spark`.")
    from sqlfim.remote.spark import SparkTable

    return SparkTable(link, source)


def _census(store: Store, link: Link, snapshot: RemoteTable) -> tuple[dict[str, Any], pa.Table]:
    """The dataset's catalog values, and its items as (code, label, count)."""
    store.report("Listing the linked table's items")
    census = snapshot.census()
    if not census.baskets:
        raise InputError("The linked table has no baskets.")
    vocabulary = Vocabulary()
    # As a dictionary, so that the items are numbered in the order in which they are listed.
    vocabulary.encode(census.spellings.dictionary_encode())
    labels = pa.array(vocabulary.labels, pa.string())
    # The census counts entries as they are spelled, which is not the baskets that hold an item.
    counts = pa.nulls(len(labels), pa.int64())
    codes = np.arange(len(labels), dtype=np.int32)
    items = pa.table({"code": codes, "label": labels, "count": counts})
    values = {
        "baskets": census.baskets,
        "items": len(labels),
        "longest_basket": min(census.longest_basket, len(labels)),
        "link": asdict(replace(link, stamp=snapshot.stamp)),
    }
    return values, items


def _save(store: Store, name: str, values: dict[str, Any], items: pa.Table) -> Dataset:
    with store.transaction():
        dataset = Dataset.claim(store, name, True, **values)
        store.run(step("store/save_items", dataset_id=dataset.dataset_id, items=items))
    return dataset
