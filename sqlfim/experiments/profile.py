"""The number of itemsets against the support, and the thresholds that are hard for sampling."""

import numpy as np
import pyarrow as pa

from sqlfim.packing import Array

#: Round supports in each decade, and those that dense data needs near 1.
_ROUND = np.union1d(
    np.round(np.outer(10.0 ** np.arange(-9, 0), [1, 1.5, 2, 3, 4, 5, 7]), 12),
    [0.25, 0.6, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 1],
)
#: A threshold is hard when, ε below it, the itemsets grow by both this ratio and this number.
HARD_RATIO, HARD_GAIN = 1.2, 100


def profile(counts: Array, baskets: int, lowest: float, epsilon: float) -> pa.Table:
    """A row for each round support from `lowest` up, and for the hardest one between each two.

    `counts` are those of all itemsets down to (1 − ε) times `lowest`. Hard thresholds are the
    thesis's (5.2): a sample's small errors move many itemsets across them.
    """
    counts = np.sort(counts)

    def reaching(supports: Array) -> Array:
        # The tolerance absorbs a float's error in a product that is a whole number.
        short: Array = counts.searchsorted(supports * baskets - 1e-6)
        return len(counts) - short

    def measured(supports: Array) -> tuple[Array, Array, Array, Array]:
        at, below = reaching(supports), reaching((1 - epsilon) * supports)
        ratio = below / np.maximum(at, 1)
        return at, below, ratio, (ratio >= HARD_RATIO) & (below - at >= HARD_GAIN)

    rounds = np.union1d(_ROUND[(lowest < _ROUND) & (reaching(_ROUND) > 0)], [lowest])
    edges = (np.unique(counts) + 1) / baskets  # just above each step
    edges = edges[(edges >= lowest) & (edges <= 1)]
    *_, ratio, hard = measured(edges)
    edges = edges[hard][np.argsort(-ratio[hard], kind="stable")]
    hardest = edges[np.unique(rounds.searchsorted(edges), return_index=True)[1]]
    supports = np.union1d(rounds, hardest)[::-1]
    at, below, ratio, hard = measured(supports)
    return pa.table(
        {"min_support": supports, "itemsets": at, "just_below": below, "ratio": ratio, "hard": hard}
    )
