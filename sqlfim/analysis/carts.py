"""Reads the baskets that recommendations are for. They are called carts, as no dataset has them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.types import is_decimal, is_dictionary, is_primitive

from sqlfim.analysis.family import Family
from sqlfim.errors import ParameterError, SqlfimError, warn
from sqlfim.ingest.grouping import alike
from sqlfim.ingest.labels import as_text, is_text, label, one_array
from sqlfim.ingest.options import DatasetOptions, ReadOptions
from sqlfim.ingest.reading import read
from sqlfim.store.items import Spellings, tidy
from sqlfim.store.steps import step
from sqlfim.words import plural


@dataclass(frozen=True)
class Carts:
    """Carts numbered from 0."""

    count: int
    #: (cart, item): their known items by label, and the categories of those that the run has.
    entries: pa.Table
    #: The id of each, or None for a lone basket.
    ids: pa.Array | None


def carts_of(family: Family, items: Any, baskets: Any, options: Mapping[str, Any]) -> Carts:
    """One basket's `items`, or many `baskets`. What can only be many may be given as `items`."""
    if (items is None) == (baskets is None):
        raise ParameterError("Give the items of one basket, or --baskets for many.")
    if baskets is None and not options and (basket := _one_basket(items)) is not None:
        labels = pa.array([[label(item) for item in basket]], pa.list_(pa.string()))
        return Carts(1, _entries(family, [labels]), None)
    return _read(family, items if baskets is None else baskets, options)


def _read(family: Family, source: Any, options: Mapping[str, Any]) -> Carts:
    """The baskets of anything that `load` takes. Without ids, they are numbered from 1."""
    # Numbers are cut into the ranges that the dataset has, as they would be for an append.
    earlier = {"edges": family.range_edges()}
    plan = DatasetOptions(**vars(ReadOptions.of(**options)), earlier=earlier)
    reading = read(family.store, source, plan)
    chunks = list(reading)
    for note in reading.tally.notes():
        warn(note)
    count = sum(map(len, chunks))
    ids = alike([one_array(chunk["basket"]) for chunk in chunks if "basket" in chunk.column_names])
    entries = _entries(family, [one_array(chunk["items"]) for chunk in chunks])
    if not ids:
        return Carts(count, entries, pa.array(np.arange(count) + 1))
    return Carts(count, entries, _as_given(pa.concat_arrays(ids), reading.id_type))


def _as_given(ids: pa.Array, kind: pa.DataType | None) -> pa.Array:
    """Ids are read as integers or text. They get their own type back, so that they join again."""
    if kind is not None and is_dictionary(kind):
        kind = kind.value_type
    if kind is not None and (is_text(kind) or is_primitive(kind) or is_decimal(kind)):
        with suppress(pa.ArrowException):  # as when several files differ in the type of their ids
            return ids.cast(pa.string()).cast(kind)
    return ids


def _one_basket(items: Any) -> list[Any] | None:
    """The items of a single basket, or None if this is a source of many."""
    if np.isscalar(items):
        return [items]
    if getattr(items, "ndim", None) == 1 or isinstance(items, set | frozenset | list | tuple):
        is_many = any(isinstance(item, PathLike) or _is_collection(item) for item in items)
        return None if is_many else list(items)
    return None


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _entries(family: Family, chunks: list[pa.Array]) -> pa.Table:
    """(cart, item), from chunks of lists of items as they were typed."""
    lengths = [pc.list_value_length(lists).fill_null(0) for lists in chunks]
    sizes = np.concatenate([np.zeros(0, int), *lengths])
    typed = pa.chunked_array([as_text(lists.flatten()) for lists in chunks], pa.string())
    distinct = pc.unique(typed).drop_null()
    labels = _labels(family, distinct).take(pc.index_in(typed, distinct))
    carts = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    entries = pa.table({"cart": carts, "item": labels}).drop_null()
    if categories := family.categories():
        query = step("analysis/with_categories", entries=entries, categories=categories)
        return family.store.arrow(query)
    return entries


def _labels(family: Family, typed: pa.Array) -> pa.Array:
    """The label of each item that was typed. One that is unknown gets NULL, and a warning."""
    texts = typed.to_pylist()
    tidied = pa.table({"text": pa.array(map(tidy, texts), pa.string())})
    query = step("analysis/items_like", known=family.known_items(), typed=tidied)
    spellings = Spellings(family.store.rows(query), family.folds_case())
    labels = {text: spellings.find(text) for text in texts}
    if unknown := [text for text, found in labels.items() if found is None]:
        warn(_passed_over(family, unknown))
    return pa.array(labels.values(), pa.string())


def _passed_over(family: Family, unknown: list[str]) -> str:
    first, *others = unknown
    reason = f"There is no item {first!r}."
    try:
        family.labels([first])
    except SqlfimError as error:
        reason = str(error)  # It offers the nearest spellings, or the items that share a name.
    if not others:
        return f"{reason} It is passed over."
    more = plural(len(others), "more item")
    return f"{reason} It is passed over, with {more} of the kind, such as {others[0]!r}."
