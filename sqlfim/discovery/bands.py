"""How often two items would meet by chance, given the sizes of the baskets that hold them.

Any two items meet in large baskets. So baskets are put in bands of like size, and two items are
taken to be independent only within a band.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from sqlfim.mining.miner import mine
from sqlfim.mining.search import NEVER, Scope
from sqlfim.mining.selection import Selection
from sqlfim.packing import Floats, Ints, flat, spans
from sqlfim.store.steps import Sql, compose, step

#: Each band's sizes are this many times those of the band before.
GROWTH = 1.25


@contextmanager
def banded(selection: Selection, root: int) -> Iterator[Sql]:
    """The baskets of one of a selection's roots, as (band, size, head, tail, worth).

    A basket is as large as the number of its items, also when categories stand in for those. One of
    a single item holds no pair, and is left out.
    """
    rows = step("discovery/banded", baskets=selection.as_loaded(), root=root, growth=GROWTH)
    # They are read several times, which is cheap only if they need no join and no new codes.
    copied = selection.choice or selection.levels
    with selection.store.scratch(selection.at_level(rows)) if copied else nullcontext(rows) as rows:
        yield rows


@dataclass(frozen=True)
class Band:
    """The baskets of like size."""

    baskets: int
    mean_size: float
    #: The items that occur in it, and the baskets that hold each.
    codes: Ints
    counts: Ints
    #: What chance gives a pair here, over the product of its items' counts.
    weight: float


@dataclass(frozen=True)
class Bands:
    """Some baskets, summed up by size."""

    bands: list[Band]
    #: The baskets that hold each item, by code.
    item_counts: Ints
    #: Each pair of items in each basket counts once.
    pair_occurrences: float

    @classmethod
    def of(cls, selection: Selection, baskets: Sql) -> Self:
        """Count the items of a selection's `banded` baskets. The miner takes a band for a root."""
        store, items = selection.store, len(selection.items)
        sizes = store.rows(step("discovery/band_sizes", banded=baskets))
        totals = np.zeros(max((band for band, *_ in sizes), default=0) + 1, np.int64)
        for band, total, *_ in sizes:
            totals[band] = total
        rooted = compose("(SELECT band AS root, head, tail FROM $baskets)", baskets=baskets)
        scope = Scope(max_size=1, excluded=selection.scope.excluded, max_itemsets=NEVER)
        singles = mine(store, rooted, totals, 1, scope).itemsets
        roots, counts = singles["root"].to_numpy(), singles["count"].to_numpy()
        _, codes = flat(singles["codes"])
        bands = [
            Band(total, mean_size, codes[roots == band], counts[roots == band], 1 / total)
            for band, total, mean_size, _ in sizes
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

    def expected(self, first: Ints, second: Ints) -> Floats:
        """The baskets that chance would give each pair of codes."""
        expected = np.zeros(len(first))
        for band in self.bands:
            counts = np.bincount(band.codes, band.counts, len(self.item_counts))
            expected += band.weight * counts[first] * counts[second]
        return expected

    def pairs_expected_in(self, least: float) -> tuple[Ints, Ints]:
        """The pairs, as lower and higher codes, that chance would give `least` baskets or more.

        `expected` is an inner product, so a pair has at most the product of its items' norms. With
        the items by falling norm, each therefore needs trying only with the first few.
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
