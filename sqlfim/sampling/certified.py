"""The certified method: grow one sample until it proves that its answer is ε-close."""

from dataclasses import replace
from math import ceil, floor

import pyarrow as pa

from sqlfim.mining.miner import mine
from sqlfim.mining.selection import Answer, Selection
from sqlfim.parameters import Sampling, least_count
from sqlfim.sampling.bounds import lt_bound
from sqlfim.sampling.order import SamplingFutileError, random_order, require_fewer
from sqlfim.sampling.rule import Rule
from sqlfim.store.steps import step

#: A sample of this size costs less than the itemsets that a smaller one would make us list.
CHEAP_SAMPLE = 100_000
#: η falls by this factor at a time, and is judged by the sample that so many itemsets would need.
TIGHTENING, MANY_ITEMSETS = 0.9, 1_000_000
#: The first draw has this many times the baskets of the first look, which is usually enough.
FIRST_DRAW = 3
#: A look takes a little more than the last one showed to be needed, since T and K will move.
LOOK_MARGIN = 1.01


def certified(selection: Selection, sampling: Sampling, run_id: int) -> Answer:
    """Look at ever longer beginnings of one random order, going on from the run's stored looks."""
    store, rule = selection.store, rule_for(selection, sampling)
    first = rule.needs(1, 1)
    looks = store.arrow(step("sampling/iterations", run_id=run_id)).to_pylist()
    n = looks[-1]["needed"] if looks else first
    last = _last_code_needed(selection)
    with random_order(selection, sampling.seed, FIRST_DRAW * first, last) as order:
        while True:
            require_fewer(n, selection)
            mined = mine(store, order.baskets(0, n), n, floor(n * rule.low), selection.scope)
            if mined.skipped.any():
                raise SamplingFutileError(
                    f"the proof needs every itemset down to support {rule.low:.3g}, which is more "
                    f"than {mined.limit:,} (a smaller --epsilon may need fewer)"
                )
            counts = mined.itemsets["count"].to_numpy()
            itemsets, borderline = len(counts), int((counts <= ceil(n * rule.high)).sum())
            done = rule.holds(n, itemsets, borderline)
            needed = n if done else ceil(LOOK_MARGIN * max(n, rule.needs(itemsets, borderline)))
            if not looks or looks[-1]["sample_size"] < n:  # a resumed run repeats its last look
                look = {"iteration": len(looks) + 1, "sample_size": n, "needed": needed}
                looks.append(look | {"itemsets": itemsets, "borderline": borderline})
                rows = pa.Table.from_pylist(looks[-1:])
                store.run(step("sampling/log_iterations", run_id=run_id, iterations=rows))
            if done:
                reported = mined.itemsets.filter(counts >= n * rule.cut)
                return order.answer(reported, n, tolerance=rule.tolerance)
            n = needed


def _last_code_needed(selection: Selection) -> int | None:
    """Past this code, the stored counts show that no item is frequent. None if there are none."""
    if not selection.has_item_counts:
        return None
    least = least_count(selection.support, selection.baskets)
    return len(selection.catalogue.counts(least)) - 1


def rule_for(selection: Selection, sampling: Sampling) -> Rule:
    """The rule for a run. Its η is fixed from the settings alone, before any basket is seen.

    η = ε needs the fewest baskets, but mines furthest below θ, where dense data explodes. So η is
    lowered for as long as the sample stays cheap, and a small part of the data and of the LT bound.
    """
    epsilon = float(sampling.epsilon)
    items = selection.item_count
    rule = Rule(float(selection.support), epsilon, float(sampling.delta), epsilon, items)
    cheap = min(CHEAP_SAMPLE, selection.baskets / 10, lt_bound(selection, sampling) / 10)
    while True:
        tighter = replace(rule, tolerance=TIGHTENING * rule.tolerance)
        if tighter.to_bound_supports(MANY_ITEMSETS) > cheap:
            return rule
        rule = tighter
