"""Chooses a support for a question that gives no threshold."""

import itertools
from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor
from typing import Any

import numpy as np

from sqlfim.errors import LimitError
from sqlfim.mining.selection import Answer, Selection, at_least_size
from sqlfim.packing import Array
from sqlfim.parameters import AIMED_ITEMSETS, LEAST_SEGMENT_COUNT, Question

#: A round support is preferred while it keeps this share of the itemsets that were aimed at.
NEAR_ENOUGH = 0.9
#: Itemsets that tie for the last place are all left out, if they make so many times the aim.
TOO_MANY_TIES = 2
#: A trial gives up at this many itemsets in a root, besides the single items.
TRIAL_ITEMSETS = 200 * AIMED_ITEMSETS
#: A segment with less than this share of the largest one's baskets is left out, by default.
SLIGHT_SEGMENT = Fraction(1, 100)


def with_threshold(selection: Selection) -> Question:
    """The question, with a support at which no root has much over `AIMED_ITEMSETS` combinations."""
    question, largest = selection.question, int(selection.totals.max())
    if question.by and not question.min_baskets:
        question = replace(question, min_baskets=ceil(SLIGHT_SEGMENT * largest))
    size = combination_size(question)
    limit = (TRIAL_ITEMSETS + selection.item_count) * len(selection.roots)
    trial = replace(
        question, only=None, min_size=size, max_itemsets=min(limit, question.max_itemsets)
    )
    least, answer = _best(selection.asking(trial), largest)
    supports = [_roundest(Fraction(least - 1, largest), Fraction(least, largest))]
    if answer:
        roots = at_least_size(answer.itemsets, size).group_by("root").aggregate([("count", "list")])
        totals = selection.totals[roots["root"].to_numpy()].tolist()
        for counts, total in zip(roots["count_list"], totals, strict=True):
            supports.append(_support(np.sort(counts.values), total))
    return replace(question, min_support=max(supports))


def _best(selection: Selection, largest: int) -> tuple[int, Answer | None]:
    """The least count that may be chosen, and the most frequent itemsets if they can be listed."""

    def mined(**threshold: Any) -> Answer | None:
        try:
            return selection.asking(replace(selection.question, **threshold)).exact()
        except LimitError:
            return None

    # Where few itemsets occur at all, those that occur more than once are listed.
    least = min(LEAST_SEGMENT_COUNT, largest)
    if answer := mined(top_k=AIMED_ITEMSETS):
        return least, answer
    # Far too many tie for the last place, as the subsets of a repeated long basket do. So find the
    # lowest count that is above theirs.
    least = bisect_left(range(largest), True, least, key=lambda n: bool(mined(min_count=n)))
    return least, mined(min_count=least)


def combination_size(question: Question) -> int:
    """The least size of the itemsets that a chosen support aims at."""
    return question.min_size or min(2, question.max_size or 2)


def _support(counts: Array, baskets: int) -> Fraction:
    """A round support for the rising `counts` of a root's best itemsets, or 0 if they are few."""
    if len(counts) < AIMED_ITEMSETS:
        return Fraction(0)
    least = int(counts[-AIMED_ITEMSETS])
    if np.count_nonzero(counts >= least) > TOO_MANY_TIES * AIMED_ITEMSETS and least < baskets:
        least += 1
    most = max(least, int(counts[-ceil(NEAR_ENOUGH * AIMED_ITEMSETS)]))
    return _roundest(Fraction(least - 1, baskets), Fraction(most, baskets))


def _roundest(above: Fraction, up_to: Fraction) -> Fraction:
    """The lowest of the decimals in a range that have the fewest digits."""
    scales = (10**digits for digits in itertools.count())
    next_above = (Fraction(floor(above * scale) + 1, scale) for scale in scales)
    return next(decimal for decimal in next_above if decimal <= up_to)
