"""The baskets that a question is about, and its exact answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import NotFoundError, ParameterError, QueryError
from sqlfim.mining.condensed import condense
from sqlfim.mining.counter import count
from sqlfim.mining.labels import labelled
from sqlfim.mining.miner import Mined, mine, too_many_itemsets
from sqlfim.mining.search import Scope
from sqlfim.packing import Array
from sqlfim.parameters import Question, least_count
from sqlfim.store import pool
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, compose, identifier, joined, number, step
from sqlfim.store.store import Store

#: One long basket in a tiny segment would otherwise make all of its subsets frequent.
LEAST_SEGMENT_COUNT = 2


@dataclass(frozen=True)
class Answer:
    """What a method found."""

    #: (root, codes, count)
    itemsets: pa.Table
    #: The baskets that those counts are out of, if not all.
    counted: int | None = None
    skipped: Array | bool = False
    #: Values for the run's catalog row.
    facts: dict[str, Any] = field(default_factory=dict)


class Selection:
    """A dataset's baskets after `--where`, in the segments of `--by`."""

    def __init__(self, store: Store, dataset: Dataset, question: Question) -> None:
        self.store, self.dataset, self.question = store, dataset, question

    def asking(self, question: Question) -> Self:
        """The same dataset, for another question."""
        return type(self)(self.store, self.dataset, question)

    def close(self) -> None:
        """Let go of the baskets. Those in this file need nothing."""

    @cached_property
    def items(self) -> pa.Table:
        """The dataset's (code, label, count), by code."""
        return self.store.arrow(self.dataset.item_rows)

    @cached_property
    def scope(self) -> Scope:
        question = self.question
        return Scope(
            max_size=question.max_size,
            included=self._codes(question.include),
            excluded=self._codes(question.exclude),
            top_k=question.top_k,
            # Within a size limit, what is closed or maximal can be told only from the whole family.
            condensed=bool(question.only) and not question.max_size,
            max_itemsets=question.max_itemsets,
        )

    @cached_property
    def roots(self) -> pa.Table:
        """(root, segment, baskets), with a single row when there is no `--by`."""
        rows = self.passing(self.dataset.rows)
        try:
            if self.question.by:
                return self.store.arrow(step("mining/segments", rows=rows, column=self._by))
            baskets = self.dataset.baskets
            if self.question.where:
                baskets = self.store.value(step("store/count", rows=rows))
        except QueryError as error:
            raise ParameterError(f"--where failed: {error} {self._kept_columns}") from error
        return pa.table({"root": [0], "segment": pa.nulls(1, pa.string()), "baskets": [baskets]})

    @property
    def baskets(self) -> int:
        return int(self.roots["baskets"].to_numpy().sum())

    def labelled(self, itemsets: pa.Table) -> pa.Table:
        """(root, codes, count) as (root, count, items)."""
        items = labelled(itemsets["codes"], self.items["label"])
        return itemsets.select(["root", "count"]).append_column("items", items)

    def passing(self, rows: Sql) -> Sql:
        """Those of the dataset's `rows` that pass `--where`."""
        if not self.question.where:
            return rows
        try:
            condition = Sql(str(duckdb.SQLExpression(self.question.where)))
        except duckdb.Error as error:
            reason = str(error).splitlines()[0]
            raise ParameterError(f"--where is one SQL condition. {reason}") from error
        columns = (
            compose(
                ", kept[$at]::$kind AS $name", at=number(at), kind=Sql(kind), name=identifier(name)
            )
            for at, (name, kind) in enumerate(self.dataset.kept.items(), 1)
        )
        return step("mining/passing", rows=rows, columns=joined("", columns), condition=condition)

    @contextmanager
    def rooted(self) -> Iterator[Sql]:
        """All the selected baskets, as (root, head, tail)."""
        rows = self.passing(self.dataset.rows)
        if self.question.by:
            rows = step("mining/segment_roots", rows=rows, segments=self.roots, column=self._by)
        else:
            rows = step("mining/one_root", rows=rows)
        if self.question.by or self.question.where:
            with self.store.scratch(rows) as table:
                yield table
        else:
            yield rows

    def exact(self) -> Answer:
        """Mine all of the selected baskets."""
        question = self.question
        totals = self.roots["baskets"].to_numpy()
        least = question.min_count or (LEAST_SEGMENT_COUNT if question.by else 1)
        min_counts = [max(least, least_count(question.min_support or 0, n)) for n in totals]
        family = self._mine(min_counts, self.scope)
        if family.skipped.size and family.skipped.all():
            raise too_many_itemsets(family.limit)
        itemsets = family.itemsets
        if question.only:
            itemsets = condense(self.store, itemsets, question.only)
        return Answer(itemsets, None, family.skipped, {"tolerance": 0.0})

    def count(self, family: pa.ChunkedArray, border_from: int) -> pa.Table:
        """Count a family and its negative border on all of the baskets, in each segment."""
        with self.rooted() as baskets:
            return count(self.store, baskets, family, len(self.roots), border_from, self.scope)

    def draw(self, rate: float, seed: int) -> Sql:
        """Each selected basket with chance `rate`, as (position, head, tail)."""
        rows = self.passing(self.dataset.rows)
        return step("mining/draw", rows=rows, sample=pool.bernoulli(rate, seed))

    @property
    def support(self) -> Fraction:
        """θ, also where it was given as a count."""
        question = self.question
        return question.min_support or Fraction(question.min_count or 1, max(self.baskets, 1))

    def highest_support(self) -> tuple[int, float]:
        """The count and support of the most frequent itemset, for a run that found none."""
        size = max(len(self.scope.included), 1)
        best = self._mine([1], replace(self.scope, max_size=size, top_k=1, condensed=False))
        counts = best.itemsets["count"].to_numpy()
        supports = counts / self.roots["baskets"].take(best.itemsets["root"]).to_numpy()
        return int(counts.max(initial=0)), float(supports.max(initial=0))

    def _mine(self, min_counts: list[int], scope: Scope) -> Mined:
        whole = not (self.question.by or self.question.where)
        item_counts = self.items["count"].to_numpy() if whole else None
        with self.rooted() as baskets:
            totals = self.roots["baskets"].to_numpy()
            return mine(self.store, baskets, totals, np.array(min_counts), scope, item_counts)

    def _codes(self, labels: tuple[str, ...]) -> tuple[int, ...]:
        known = self.items["label"]
        codes = tuple(pc.index(known, label).as_py() for label in labels)
        if -1 in codes:
            raise NotFoundError.among("item", labels[codes.index(-1)], known.to_pylist())
        return codes

    @property
    def _by(self) -> Sql:
        names = [name.casefold() for name in self.dataset.kept]
        wanted = str(self.question.by).strip().casefold()
        if wanted not in names:
            raise NotFoundError(f"There is no column {self.question.by!r}. {self._kept_columns}")
        return number(names.index(wanted) + 1)

    @property
    def _kept_columns(self) -> str:
        kept = ", ".join(map(repr, self.dataset.kept)) or "none"
        return f"The columns kept at load, by --keep and --time, are: {kept}."
