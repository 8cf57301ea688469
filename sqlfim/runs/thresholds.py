"""Chooses a support for a question that gives no threshold."""

import itertools
from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor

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
    question = selection.question
    if question.by and not question.min_baskets:
        slight = ceil(SLIGHT_SEGMENT * int(selection.totals.max()))
        question = replace(question, min_baskets=slight)
    size, largest = combination_size(question), int(selection.totals.max())
    limit = (TRIAL_ITEMSETS + selection.item_count) * len(selection.roots)
    trial = replace(
        question, only=None, min_size=size, max_itemsets=min(limit, question.max_itemsets)
    )
    # Where few itemsets occur at all, those that occur more than once are listed.
    least = min(LEAST_SEGMENT_COUNT, largest)
    answer = _within_limit(selection.asking(replace(trial, top_k=AIMED_ITEMSETS)))
    if answer is None:
        # Far too many tie for the last place, as the subsets of a repeated long basket do.
        def at(min_count: int) -> Answer | None:
            return _within_limit(selection.asking(replace(trial, min_count=min_count)))

        least = bisect_left(range(largest), True, least, key=lambda count: at(count) is not None)
        if (answer := at(least)) is None:
            return replace(question, min_support=Fraction(1))

    large = at_least_size(answer.itemsets, size)
    by_root = large.group_by("root").aggregate([("count", "list")])
    totals = selection.totals[by_root["root"].to_numpy()].tolist()
    supports = [
        _support(np.sort(counts.values), total)
        for counts, total in zip(by_root["count_list"], totals, strict=True)
    ]
    lowest = _roundest(Fraction(least - 1, largest), Fraction(least, largest))
    return replace(question, min_support=max([lowest, *supports]))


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


def _within_limit(selection: Selection) -> Answer | None:
    try:
        return selection.exact()
    except LimitError:
        return None
