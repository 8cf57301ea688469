"""How often two items would meet by chance, given the sizes of the baskets that hold them.

Any two items meet in large baskets. So baskets are put in bands of like size, and two items are
taken to be independent only within a band. A basket of one item holds no pair, and is in no band.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sqlfim.mining.miner import mine
from sqlfim.mining.search import NEVER, Scope
from sqlfim.packing import Array, flat, spans
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store

#: Each band's sizes are this many times those of the band before.
GROWTH = 1.25


@dataclass(frozen=True)
class Band:
    """The baskets of like size."""

    baskets: int
    mean_size: float
    #: The items that occur in it, and the baskets that hold each.
    codes: Array
    counts: Array
    #: What chance gives for a pair, over the product of its items' counts.
    weight: float

    def by_code(self, items: int) -> Array:
        counts = np.zeros(items)
        counts[self.codes] = self.counts
        return counts


@dataclass(frozen=True)
class Bands:
    """Some baskets, summed up by size."""

    bands: list[Band]
    #: The baskets that hold each item, by code.
    item_counts: Array
    #: Each pair of items in each basket counts once.
    pair_occurrences: float

    @classmethod
    def of(cls, store: Store, baskets: Sql, items: int) -> Self:
        """Count the `items` of some baskets in each band. The miner takes a band for a root."""
        banded = step("discovery/banded", baskets=baskets, growth=GROWTH)
        sizes = store.rows(step("discovery/band_sizes", banded=banded))
        if not sizes:
            return cls([], np.zeros(items, np.int64), 0)
        totals = np.zeros(max(band for band, *_ in sizes) + 1, np.int64)
        for band, total, *_ in sizes:
            totals[band] = total
        singles = mine(store, banded, totals, 1, Scope(max_size=1, max_itemsets=NEVER)).itemsets
        roots, counts = singles["root"].to_numpy(), singles["count"].to_numpy()
        _, codes = flat(singles["codes"])
        bands = [
            Band(total, mean_size, codes[roots == band], counts[roots == band], 1 / total)
            for band, total, mean_size, _ in sorted(sizes)
        ]
        item_counts = np.bincount(codes, counts, items).astype(np.int64)
        return cls(bands, item_counts, sum(pairs for *_, pairs in sizes))

    @property
    def baskets(self) -> int:
        return sum(band.baskets for band in self.bands)

    def with_a_place_taken(self) -> Self:
        """The same, allowing that one item leaves a basket one place fewer for the other.

        That expects fewer meetings, which is the safe side when asking if a pair meets too rarely.
        """
        lowered = [
            replace(band, weight=band.weight * (band.mean_size - 1) / band.mean_size)
            for band in self.bands
        ]
        return replace(self, bands=lowered)

    def expected(self, first: Array, second: Array) -> Array:
        """The baskets that chance would give each pair of codes."""
        expected = np.zeros(len(first))
        for band in self.bands:
            counts = band.by_code(len(self.item_counts))
            expected += (band.weight * counts)[first] * counts[second]
        return expected

    def pairs_expected_in(self, least: float) -> tuple[Array, Array]:
        """The pairs, as lower and higher codes, that chance would give `least` baskets or more.

        By the Cauchy-Schwarz inequality, a pair is expected at most the product of its items'
        norms. So with the items by falling norm, each needs trying only with the first few.
        """
        codes = np.flatnonzero(self.item_counts >= least)
        norms = np.sqrt(self.expected(codes, codes))
        order = np.argsort(-norms)
        codes, norms = codes[order], norms[order]
        large_enough = np.searchsorted(-norms, -least / norms, "right")
        partners = np.minimum(large_enough, np.arange(len(codes)))
        one, other = np.repeat(codes, partners), codes[spans(np.zeros_like(partners), partners)]
        reaching = self.expected(one, other) >= least
        return np.minimum(one, other)[reaching], np.maximum(one, other)[reaching]
