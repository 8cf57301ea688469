"""Items to offer for a basket, each with the best rule behind it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from sqlfim.analysis.family import Family
from sqlfim.analysis.questions import RuleQuestion
from sqlfim.analysis.rules import found, presented
from sqlfim.ingest.labels import as_text, whole
from sqlfim.store.steps import Sql, step

_UNLIMITED = 2**62
_COLUMNS = "rank, consequent[1] AS item, antecedent"


def for_basket(
    family: Family,
    basket: tuple[str, ...],
    question: RuleQuestion,
    segment: str | None,
    limit: int | None,
) -> DuckDBPyRelation:
    family.check_items(basket)
    counts = family.within(family.counts(), segment)
    counts = step("analysis/near_basket", counts=counts, basket=list(basket))
    baskets = pa.table({"id": [0], "items": pa.array([basket], pa.list_(pa.string()))})
    return _recommend(family, counts, baskets, question, limit)


def for_baskets(
    family: Family,
    chunks: Iterable[pa.Table],
    question: RuleQuestion,
    segment: str | None,
    limit: int | None,
) -> DuckDBPyRelation:
    """The same for each basket of a source. Unknown items are passed over."""
    lists, names = [], []
    for chunk in chunks:
        items = whole(chunk["items"])
        lists.append(pa.LargeListArray.from_arrays(items.offsets, as_text(items.values)))
        if "basket" in chunk.column_names:
            names.append(as_text(chunk["basket"]))
    items = pa.chunked_array(lists, pa.large_list(pa.string()))
    ids = np.arange(len(items))
    named = pa.chunked_array(names or [pa.array(ids + 1).cast(pa.string())])
    baskets = pa.table({"id": ids, "items": items, "basket": named})
    return _recommend(family, family.within(family.counts(), segment), baskets, question, limit)


def _recommend(
    family: Family, counts: Sql, baskets: pa.Table, question: RuleQuestion, limit: int | None
) -> DuckDBPyRelation:
    # There are no more such rules than entries in the itemsets, which have a limit of their own.
    question = replace(question, max_consequent=1, max_rules=_UNLIMITED)
    with found(family, counts, question) as (itemsets, rules), family.store.scratch(rules) as table:
        query = step(
            "analysis/recommendations",
            keyed=itemsets,
            rules=table,
            baskets=baskets,
            rank=Sql(question.sort.best_first),
            limit=_UNLIMITED if limit is None else limit,
        )
        rows = family.store.arrow(query)
        if "basket" not in baskets.column_names:
            return presented(family, itemsets, rows, _COLUMNS)
        rows = rows.append_column("name", baskets["basket"].take(rows["basket"]))
        return presented(family, itemsets, rows, f"name AS basket, {_COLUMNS}")
