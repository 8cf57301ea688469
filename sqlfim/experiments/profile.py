"""The number of itemsets against the support, and the thresholds that are hard for sampling."""

from bisect import bisect_left
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa

from sqlfim.mining.selection import Selection, at_least_size
from sqlfim.packing import Array
from sqlfim.parameters import AIMED_ITEMSETS, least_count
from sqlfim.runs.thresholds import with_threshold
from sqlfim.words import percent, plural

#: Round supports in each decade, and those that dense data needs near 1.
_ROUND = sorted(
    {Fraction(lead, 10**digits) for digits in range(2, 11) for lead in (10, 15, 20, 30, 40, 50, 70)}
    | {Fraction(hundredths, 100) for hundredths in (25, 60, 75, 80, 85, 90, 95, 98, 99, 100)}
)
#: A threshold is hard when, ε below it, the itemsets grow by both this ratio and this number.
HARD_RATIO, HARD_GAIN = Fraction(6, 5), 100


@dataclass(frozen=True)
class _Counts:
    """The rising counts of some itemsets, out of so many baskets."""

    counts: Array
    baskets: int

    def reaching(self, support: Fraction) -> int:
        too_low = self.counts.searchsorted(least_count(support, self.baskets))
        return len(self.counts) - int(too_low)


def profile(selection: Selection, epsilon: Fraction | None) -> tuple[pa.Table, str]:
    """A row for each round support from the question's up, the highest first, and advice."""
    question = selection.question
    lowest = question.min_support or with_threshold(selection).min_support or Fraction(1)
    reach = replace(question, min_support=(1 - (epsilon or 0)) * lowest)
    mined = selection.asking(reach).exact().itemsets.sort_by("count")
    combined = at_least_size(mined, 2)
    itemsets = _Counts(mined["count"].to_numpy(), selection.baskets)
    combinations = _Counts(combined["count"].to_numpy(), selection.baskets)

    supports = [lowest, *(each for each in _ROUND if each > lowest and itemsets.reaching(each))]
    advice = _advice(supports, combinations)
    if epsilon is None:
        rows = [
            {
                "min_support": float(support),
                "min_count": least_count(support, selection.baskets),
                "itemsets": itemsets.reaching(support),
                "combinations": combinations.reaching(support),
            }
            for support in supports
        ]
    else:
        supports = sorted({*supports, *_hardest(itemsets, supports, epsilon)})
        rows = [_for_sampling(itemsets, support, epsilon) for support in supports]
        if any(row["hard"] for row in rows):
            advice += " To sample, keep clear of the hard supports: many itemsets lie just below."
    return pa.Table.from_pylist(rows[::-1]), advice


def _for_sampling(itemsets: _Counts, support: Fraction, epsilon: Fraction) -> dict[str, Any]:
    """Hard thresholds are the thesis's (5.2): a sample's small errors move many itemsets across."""
    at, below = itemsets.reaching(support), itemsets.reaching((1 - epsilon) * support)
    return {
        "min_support": float(support),
        "itemsets": at,
        "just_below": below,
        "ratio": below / max(at, 1),
        "hard": below >= HARD_RATIO * at and below - at >= HARD_GAIN,
    }


def _hardest(itemsets: _Counts, rounds: list[Fraction], epsilon: Fraction) -> list[Fraction]:
    """The hardest threshold between each two round ones. It lies just above some count."""
    counts = np.unique(itemsets.counts).tolist()
    just_above = (Fraction(count + 1, itemsets.baskets) for count in counts)
    rows = {at: _for_sampling(itemsets, at, epsilon) for at in just_above if rounds[0] <= at <= 1}
    hard = sorted((at for at in rows if rows[at]["hard"]), key=lambda at: -rows[at]["ratio"])
    hardest: dict[int, Fraction] = {}
    for support in hard:
        hardest.setdefault(bisect_left(rounds, support), support)
    return list(hardest.values())


def _advice(supports: list[Fraction], combinations: _Counts) -> str:
    """Which of the rising `supports` to start with."""
    lowest = supports[0]
    if not combinations.reaching(lowest):
        advice = f"No two items are together in {percent(float(lowest))} of the baskets."
        can_go_lower = least_count(lowest, combinations.baskets) > 2
        return advice + (" Try a lower --min-support, or leave it out." if can_go_lower else "")
    useful = filter(combinations.reaching, reversed(supports))
    best = min(useful, key=lambda support: abs(combinations.reaching(support) - AIMED_ITEMSETS))
    return (
        f"Start with `sqlfim mine --min-support {percent(float(best))}`, which gives "
        f"{plural(combinations.reaching(best), 'combination')} of two or more items. "
        "A lower support finds rarer ones, and a higher one gives a shorter list."
    )
