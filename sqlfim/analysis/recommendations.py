"""Items to offer for a basket, each with the best rule behind it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from sqlfim.analysis.family import Family
from sqlfim.analysis.questions import RuleQuestion
from sqlfim.analysis.rules import found, presented
from sqlfim.ingest.labels import as_text, label, one_array
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.reading import read
from sqlfim.store.steps import Sql, step

_UNLIMITED = 2**62
Speller = Callable[[pa.Array], pa.Array]


def recommend(
    family: Family,
    source: Any,
    options: dict[str, Any],
    question: RuleQuestion,
    segment: str | None,
    limit: int | None,
) -> DuckDBPyRelation:
    """For one basket, or for each in a source. Among many, an unknown item is passed over."""
    store, counts = family.store, family.within(family.counts(), segment)
    spelled = _speller(family)
    columns = "rank, consequent[1] AS item, antecedent"
    if options or (basket := _one_basket(source)) is None:
        baskets = _gathered(read(store, source, ReadOptions.of(**options)), spelled)
        columns = f"name AS basket, {columns}"
    else:
        baskets = _gathered(
            [pa.table({"items": pa.array([basket], pa.list_(pa.string()))})], spelled
        )
        family.check_items(basket := baskets["items"][0].as_py())
        counts = step("analysis/near_basket", counts=counts, basket=basket)
    # There are no more such rules than entries in the itemsets, which have a limit of their own.
    question = replace(question, max_consequent=1, max_rules=_UNLIMITED)
    with found(family, counts, question) as (itemsets, rules), store.scratch(rules) as table:
        query = step(
            "analysis/recommendations",
            keyed=itemsets,
            rules=table,
            baskets=baskets,
            rank=Sql(question.sort.best_first),
            limit=_UNLIMITED if limit is None else limit,
        )
        rows = store.arrow(query)
        rows = rows.append_column("name", baskets["name"].take(rows["basket"]))
        return presented(family, itemsets, rows, columns)


def _speller(family: Family) -> Speller:
    """What gives labels in the case that the data has them, if it was loaded with --fold-case."""
    if not family.folds_case():
        return as_text
    known = {item.casefold(): item for item in family.known_items() or ()}

    def spelled(labels: pa.Array) -> pa.Array:
        coded = as_text(labels).dictionary_encode()
        stored = [known.get(item.casefold(), item) for item in coded.dictionary.to_pylist()]
        return pa.array(stored, pa.string()).take(coded.indices)

    return spelled


def _gathered(chunks: Iterable[pa.Table], spelled: Speller) -> pa.Table:
    """(id, items, name): the labels as they are stored, and each basket's own id or its number."""
    lists, names = [], []
    for chunk in chunks:
        items = one_array(chunk["items"])
        lists.append(pa.LargeListArray.from_arrays(items.offsets, spelled(items.values)))
        if "basket" in chunk.column_names:
            names.append(as_text(chunk["basket"]))
    items = pa.chunked_array(lists, pa.large_list(pa.string()))
    ids = np.arange(len(items))
    named = pa.chunked_array(names or [pa.array(ids + 1).cast(pa.string())])
    return pa.table({"id": ids, "items": items, "name": named})


def _one_basket(items: Any) -> list[str] | None:
    """The labels of a single basket, or None if `items` is a source of many."""
    if isinstance(items, str | int):
        items = [items]
    elif getattr(items, "ndim", None) == 1 or isinstance(items, set | frozenset):
        items = list(items)
    if not isinstance(items, list | tuple):
        return None
    if any(isinstance(item, PathLike) or _is_collection(item) for item in items):
        return None
    return list(filter(None, map(label, items)))


def _is_collection(value: object) -> bool:
    return hasattr(value, "__iter__") and not isinstance(value, str | bytes)
