"""A question's exact answer: mined, counted and valued on all of its baskets."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import ParameterError
from sqlfim.mining.condensed import condense
from sqlfim.mining.counter import count
from sqlfim.mining.miner import Mined, mine, too_many_itemsets
from sqlfim.mining.search import NEVER, Scope
from sqlfim.mining.selected_baskets import SelectedBaskets
from sqlfim.mining.values import values
from sqlfim.packing import Array
from sqlfim.parameters import LEAST_SEGMENT_COUNT, Only, Question, least_count

#: A top-k search first tries only so many of the most frequent items, then so many times more.
FIRST_TOP_ITEMS, MORE_TOP_ITEMS = 8192, 16


@dataclass(frozen=True)
class Answer:
    """What a method found."""

    #: (root, codes, count). An answer from a sample has `value` too, if values are wanted.
    itemsets: pa.Table
    #: The baskets that those counts are out of, if they are from a sample.
    sample_size: int | None = None
    skipped: Array | bool = False
    #: Values for the run's catalog row.
    facts: dict[str, Any] = field(default_factory=dict)


class Selection(SelectedBaskets):
    """What can be found in a question's baskets. Use it in a `with` block."""

    def asking(self, question: Question) -> Self:
        """The very same baskets, for a question with the same `where`, `by` and `level`."""
        other = copy(self)
        other.question = question
        # The two share what says which baskets they have, so neither works it out a second time.
        other.choice, other._hierarchy = self.choice, self._hierarchy
        vars(other).pop("scope", None)  # the one cached value that depends on the rest
        return other

    def of_roots(self, roots: list[int]) -> Self:
        """Just these segments, numbered anew in the order given. Closing either closes both."""
        other = self.asking(self.question)
        other.choice, other._copies = self.choice and self.choice.of_roots(roots), {}
        return other

    @cached_property
    def scope(self) -> Scope:
        question = self.question
        scope = Scope(
            max_size=question.max_size,
            included=self.codes_of(question.include),
            excluded=self.codes_of(question.exclude),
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

    @property
    def support(self) -> Fraction:
        """θ, also where it was given as a count."""
        question = self.question
        return question.min_support or Fraction(question.min_count or 1, self.baskets)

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
