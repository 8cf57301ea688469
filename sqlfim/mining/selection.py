"""The baskets that a question is about, and its exact answer."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import ParameterError
from sqlfim.mining import hierarchy
from sqlfim.mining.catalogue import Catalogue
from sqlfim.mining.choice import Choice
from sqlfim.mining.condensed import condense
from sqlfim.mining.counter import count
from sqlfim.mining.miner import Mined, mine, too_many_itemsets
from sqlfim.mining.search import NEVER, Scope
from sqlfim.mining.values import values
from sqlfim.packing import Array
from sqlfim.parameters import ITEM_LEVEL, LEAST_SEGMENT_COUNT, Only, Question, least_count
from sqlfim.store import pool
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store

#: A top-k search first tries only so many of the most frequent items, then so many times more.
FIRST_TOP_ITEMS, MORE_TOP_ITEMS = 8192, 16


@dataclass(frozen=True)
class Answer:
    """What a method found."""

    #: (root, codes, count). An answer from a sample has `value` too, if values are wanted.
    itemsets: pa.Table
    #: The baskets that those counts are out of, if not all.
    counted: int | None = None
    skipped: Array | bool = False
    #: Values for the run's catalog row.
    facts: dict[str, Any] = field(default_factory=dict)


class Selection:
    """A dataset's baskets after `--where`, in the segments of `--by`, at the levels of `--level`.

    It owns scratch tables, so use it in a `with` block.
    """

    def __init__(self, store: Store, dataset: Dataset, question: Question) -> None:
        self.store, self.dataset, self.question = store, dataset, question
        self._scratch = ExitStack()
        #: Copies of the baskets, by the roots that they hold and whether they have values.
        self._copies: dict[tuple[bytes, bool], Sql] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._scratch.close()

    def asking(self, question: Question) -> Self:
        """The very same baskets, for a question with the same `where`, `by` and `level`."""
        other = copy(self)
        other.question, other.choice, other._hierarchy = question, self.choice, self._hierarchy
        vars(other).pop("scope", None)
        return other

    def of_roots(self, roots: list[int]) -> Self:
        """Just these segments, numbered anew in the order given. Closing either closes both."""
        other = self.asking(self.question)
        other.choice, other._copies = self.choice and self.choice.of_roots(roots), {}
        return other

    # Which baskets

    @cached_property
    def choice(self) -> Choice | None:
        """None when the baskets are all of the dataset's, as one root."""
        if self.question.where or self.question.by:
            return Choice.make(self.store, self.dataset, self.question, self._scratch)
        return None

    @property
    def fingerprint(self) -> str | None:
        return self.choice.fingerprint if self.choice else None

    @property
    def roots(self) -> pa.Table:
        """(root, segment, baskets), with a single row when there is no `--by`."""
        whole = pa.table({"segment": pa.nulls(1, pa.string()), "baskets": [self.dataset.baskets]})
        roots = self.choice.groups.select(whole.column_names) if self.choice else whole
        return roots.add_column(0, "root", [np.arange(len(roots), dtype=np.int32)])

    @property
    def totals(self) -> Array:
        """The baskets of each root."""
        return np.asarray(self.roots["baskets"])

    @property
    def baskets(self) -> int:
        return int(self.totals.sum())

    @property
    def too_small(self) -> Array:
        """Whether `--min-baskets` leaves each root out."""
        return self.totals < (self.question.min_baskets or 0)

    def as_loaded(self) -> Sql:
        """All of the selected baskets, as (root, head, tail, worth) in the dataset's own codes."""
        rows = self._packed(self.dataset.rows)
        if not self.choice:
            return step("selection/all_rooted", rows=rows)
        return step("selection/rooted", rows=rows, positions=self.choice.positions(~self.too_small))

    @contextmanager
    def rooted(self) -> Iterator[Sql]:
        """The same, in the codes of `items`."""
        if not (self.choice or self.levels):
            yield self.as_loaded()
            return
        # The miner reads its baskets several times, so they are joined and recoded once.
        key = self.too_small.tobytes(), self.has_values
        if key not in self._copies:
            table = self.store.scratch(self.at_level(self.as_loaded()))
            self._copies[key] = self._scratch.enter_context(table)
        yield self._copies[key]

    def draw(self, rate: float, seed: int) -> Sql:
        """Each selected basket with chance `rate`, as (position, head, tail, worth)."""
        rows, sample = self._packed(self.dataset.rows), pool.bernoulli(rate, seed)
        if not self.choice:
            return self.at_level(step("selection/draw", rows=rows, sample=sample))
        drawn = step("selection/draw_positions", positions=self.choice.positions(), sample=sample)
        return self.at_level(step("selection/among", rows=rows, positions=drawn))

    def pooled(self, low: float, high: float) -> Sql:
        """The selected baskets in a range of the pool's tickets, as `draw` with a `ticket`."""
        pool_rows = self._packed(self.dataset.pool_rows)
        rows = step("selection/pooled", pool=pool_rows, low=low, high=high)
        if self.choice:
            rows = step("selection/among", rows=rows, positions=self.choice.positions())
        return self.at_level(rows)

    def _packed(self, rows: Sql) -> Sql:
        worth = Sql("worth" if self.has_values else "NULL::DOUBLE[]")
        return step("selection/packed", rows=rows, worth=worth)

    # Which items

    @cached_property
    def levels(self) -> tuple[str, ...]:
        """The question's levels as the dataset spells them, or none for the items alone."""
        typed = self.question.level
        levels = hierarchy.levels_meant(self.store, self.dataset, typed) if typed else ()
        return () if levels == (ITEM_LEVEL,) else levels

    @cached_property
    def items(self) -> pa.Table:
        """(code, label, count), by code. With levels, see `Hierarchy.items`."""
        if self._hierarchy:
            return self._hierarchy.items
        return self.store.arrow(self.dataset.item_rows)

    @cached_property
    def catalogue(self) -> Catalogue:
        """The same items, for looking up a few. A category may be typed without its level."""
        dataset, names = self.dataset, self.dataset.name_rows
        if self.has_item_counts:
            size = self.store.value(step("store/count", rows=dataset.item_rows))
            return Catalogue(self.store, dataset.item_rows, size, names, dataset.folds_case)
        if self.levels:
            names = step("selection/level_names", names=names, items=self.items)
        return Catalogue(self.store, self.items, len(self.items), names, dataset.folds_case)

    @property
    def has_item_counts(self) -> bool:
        """Whether the file holds these very items, with their counts in the whole dataset."""
        return not (self.levels or self.dataset.link)

    @property
    def item_count(self) -> int:
        return len(self.items) if self.levels else self.dataset.items

    @property
    def longest_basket(self) -> int:
        """No basket is longer. An item stands for at most one at each level."""
        return min(self.dataset.longest_basket * max(len(self.levels), 1), self.item_count)

    @cached_property
    def names(self) -> pa.Table:
        """(label, name), for the items that have names."""
        return self.store.arrow(self.dataset.name_rows)

    def at_level(self, rows: Sql) -> Sql:
        """Any of the dataset's baskets, with their (head, tail, worth) in the codes of `items`."""
        if not self._hierarchy:
            return rows
        return step("selection/recoded", rows=rows, recode=self._recode)

    def labelled(self, itemsets: pa.Table) -> pa.Table:
        """(root, codes, count) as (root, count, items)."""
        items = self.catalogue.labelled(itemsets["codes"])
        return itemsets.select(["root", "count"]).append_column("items", items)

    @cached_property
    def _hierarchy(self) -> hierarchy.Hierarchy | None:
        return hierarchy.Hierarchy(self.store, self.dataset, self.levels) if self.levels else None

    @cached_property
    def _recode(self) -> Sql:
        assert self._hierarchy
        function = self.store.function(self._hierarchy.recode, hierarchy.TAKES, hierarchy.GIVES)
        return self._scratch.enter_context(function)

    # What is asked

    @cached_property
    def scope(self) -> Scope:
        question = self.question
        scope = Scope(
            max_size=question.max_size,
            included=self.catalogue.codes(question.include),
            excluded=self.catalogue.codes(question.exclude),
            apart=self._hierarchy.with_ancestors() if self._hierarchy else (),
            top_k=question.top_k,
            min_size=question.min_size or 1,
            # Within a size limit, what is closed or maximal can be told only from the whole family.
            condensed=bool(question.only) and not question.max_size,
            maximal=question.only == Only.maximal,
            max_itemsets=question.max_itemsets,
        )
        for pair in filter(set(scope.included).issuperset, scope.apart):
            both = " and ".join(map(repr, sorted(self.labels_of(pair))))
            raise ParameterError(f"No itemset can --include both {both}: one is part of the other.")
        return scope

    def labels_of(self, codes: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(self.catalogue.labels(codes).to_pylist()) if codes else ()

    @property
    def support(self) -> Fraction:
        """θ, also where it was given as a count."""
        question = self.question
        return question.min_support or Fraction(question.min_count or 1, self.baskets)

    @property
    def has_values(self) -> bool:
        """Whether there are values, and they are wanted."""
        return self.dataset.has_values and not self.question.no_value

    # Answers

    def exact(self) -> Answer:
        """Mine all of the selected baskets."""
        question = self.question
        least = question.min_count or (LEAST_SEGMENT_COUNT if question.by else 1)
        min_counts = [
            NEVER if too_small else max(least, least_count(question.min_support or 0, total))
            for total, too_small in zip(self.totals, self.too_small, strict=True)
        ]
        family = self._mine(min_counts, self.scope)
        if family.skipped.all():
            raise too_many_itemsets(family.limit)
        itemsets = family.itemsets
        if question.only:
            itemsets = condense(self.store, itemsets, question.only)
        return Answer(itemsets, None, family.skipped, {"tolerance": 0.0})

    def count(self, family: pa.ChunkedArray, border_from: int) -> pa.Table:
        """Count a family and its negative border on all of the baskets, in each segment."""
        with self.rooted() as baskets:
            return count(self.store, baskets, family, len(self.roots), border_from, self.scope)

    def values(self, itemsets: pa.Table) -> Array | None:
        """What each of (root, codes, count) is worth in all of the baskets, if they have values."""
        if not self.has_values:
            return None
        with self.rooted() as baskets:
            return values(self.store, baskets, itemsets)

    def highest_support(self) -> tuple[int, float]:
        """The count and support of the most frequent itemset, for a run that found none."""
        size = max(len(self.scope.included), self.scope.min_size)
        best = self._mine([1], replace(self.scope, max_size=size, top_k=1, condensed=False))
        large = at_least_size(best.itemsets, size)
        counts = large["count"].to_numpy()
        supports = counts / self.totals[large["root"].to_numpy()]
        return int(counts.max(initial=0)), float(supports.max(initial=0))

    def _mine(self, min_counts: list[int], scope: Scope) -> Mined:
        with self.rooted() as baskets:
            if self.choice or not self.has_item_counts:
                return mine(self.store, baskets, self.totals, np.array(min_counts), scope)
            for least in self._floors(min_counts[0], scope):
                item_counts = self.catalogue.counts(least)
                mined = mine(self.store, baskets, self.totals, least, scope, item_counts)
                if (
                    scope.top_k
                    and len(at_least_size(mined.itemsets, scope.min_size)) >= scope.top_k
                ):
                    break
            return mined

    def _floors(self, min_count: int, scope: Scope) -> Iterator[int]:
        """The least counts to try in turn, ending with `min_count`.

        A high one spares a top-k search the long tail of rare items. If k itemsets reach it, then
        so do the best k.
        """
        items, tried = FIRST_TOP_ITEMS, NEVER
        while scope.top_k and items < self.catalogue.size:
            above_ties = self.catalogue.nth_count(items) + 1
            if min_count < above_ties < tried:
                yield above_ties
            items, tried = items * MORE_TOP_ITEMS, above_ties
        yield min_count


def at_least_size(itemsets: pa.Table, size: int) -> pa.Table:
    """Those of the itemsets whose `codes` are that many or more."""
    return itemsets.filter(pc.list_value_length(pc.field("codes")) >= size)
