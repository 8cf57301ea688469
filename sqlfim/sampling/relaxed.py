"""RelaxedRandom: one sample, mined a little below the support."""

from fractions import Fraction
from math import floor

from sqlfim.mining.miner import mine
from sqlfim.mining.selection import Answer, Selection
from sqlfim.parameters import Sampling, least_count
from sqlfim.sampling.bounds import lt_bound
from sqlfim.sampling.order import random_order, require_fewer

#: The draw aims so far past the sample's size that one draw is nearly always enough.
SPARE_SHARE, SPARE_BASKETS = Fraction(1, 50), 1000


def relaxed(selection: Selection, sampling: Sampling) -> Answer:
    """From the LT bound's size up, the answer is ε-close with probability 1 − δ."""
    bound = lt_bound(selection, sampling)
    n = sampling.sample_size or bound
    require_fewer(n, selection)
    min_count = least_count((1 - sampling.epsilon / 2) * selection.support, n)
    proved = {"tolerance": float(sampling.epsilon)} if n >= bound else {}
    expected = n + floor(SPARE_SHARE * n) + SPARE_BASKETS
    with random_order(selection, sampling.seed, expected) as order:
        mined = mine(selection.store, order.baskets(0, n), n, min_count, selection.scope)
        return order.answer(mined.complete(), n, **proved)
