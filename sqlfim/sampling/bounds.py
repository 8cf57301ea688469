"""Sample sizes that are enough for an ε-close answer, from the literature."""

from fractions import Fraction
from math import ceil, log

from sqlfim.mining.selection import Selection
from sqlfim.parameters import Sampling


def lt_bound(selection: Selection, sampling: Sampling) -> int:
    """The bound from the longest basket: equation 2.1 of the VISTA thesis."""
    lowest = (1 - sampling.epsilon) * selection.support
    terms = selection.longest_basket + 5 + _ln(5 / sampling.delta / lowest)
    return ceil(24 / (sampling.epsilon**2 * lowest) * terms)


def mfi_bound(selection: Selection, sampling: Sampling, maximal: int, balanced: bool) -> int:
    """The bound from the number of maximal itemsets: equation 3.5, or 3.6 if `balanced`."""
    terms = _ln(max(selection.item_count, 1) * max(maximal, 1) * 2 / sampling.delta)
    return ceil((10 if balanced else 12) / (sampling.epsilon**2 * selection.support) * terms)


def _ln(number: Fraction) -> Fraction:
    """The logarithm as a fraction, so that no bound is too large for a float."""
    return Fraction(log(number.numerator) - log(number.denominator))
