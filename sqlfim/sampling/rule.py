"""The certified stopping rule, as arithmetic. docs/guarantee.md has its proof, in these symbols."""

from bisect import bisect_left
from dataclasses import dataclass
from math import ceil, floor, log, log1p

from scipy.special import betainc, betaincc

#: How the proof spends δ: condition (A) covers two chances of δ/20 each, and (B) has the rest.
SHARE_OF_A, SHARE_OF_B = 1 / 20, 0.9


@dataclass(frozen=True)
class Rule:
    """When a sample proves an answer ε-close, for θ, ε, δ, η and m distinct items."""

    support: float
    epsilon: float
    delta: float
    tolerance: float
    items: int

    @property
    def cut(self) -> float:
        """q: the sample support from which an itemset is reported."""
        theta, t = self.support, (1 - self.epsilon) * self.support
        odds = log1p(-t) - log1p(-theta)
        return odds / (odds - log1p(-self.epsilon))

    @property
    def low(self) -> float:
        """The support that the sample is mined at."""
        return self.cut * (1 - self.tolerance) / (1 + self.tolerance)

    @property
    def high(self) -> float:
        """Up to this sample support, an itemset is borderline."""
        return self.cut * (1 + self.tolerance) / (1 - self.tolerance)

    def holds(self, n: int, itemsets: int, borderline: int) -> bool:
        """Whether n baskets are enough, given their T `itemsets` and K `borderline` ones."""
        return n >= self.to_bound_supports(itemsets) and self._decides(n, borderline)

    def needs(self, itemsets: int, borderline: int) -> int:
        """About the fewest baskets for which the rule holds."""
        enough = self.to_bound_supports(itemsets)
        while not self.holds(enough, itemsets, borderline):
            enough *= 2
        return bisect_left(range(enough), True, key=lambda n: self.holds(n, itemsets, borderline))

    def to_bound_supports(self, itemsets: int) -> int:
        """The fewest baskets that meet condition (A)."""
        a = self.cut / (1 + self.tolerance)
        kappa = min(_divergence(self.low, a), _divergence(self.cut, a))
        events = (itemsets + 1) * max(self.items, itemsets + 2)
        return ceil(log(events / (SHARE_OF_A * self.delta)) / kappa)

    def _decides(self, n: int, borderline: int) -> bool:
        """Condition (B). The binomial tails are written as incomplete beta functions."""
        above, below = ceil(n * self.cut), floor(n * self.cut)
        missed = betaincc(above + 1, n - above, self.support) if above < n else 1.0
        t = (1 - self.epsilon) * self.support
        admitted = betainc(below, n - below + 1, t) if below > 0 else 1.0
        return bool(borderline * 2 * max(missed, admitted) <= SHARE_OF_B * self.delta)


def _divergence(x: float, p: float) -> float:
    return x * log1p((x - p) / p) + (1 - x) * log1p((p - x) / (1 - p))
