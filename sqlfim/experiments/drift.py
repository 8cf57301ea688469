"""Drifting streams whose true supports are known, to measure a window's errors against.

A basket holds each of some patterns by an independent draw, with a chance that moves over time.
The patterns share no items. Each item also turns up alone, as noise.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import combinations

import numpy as np
import pyarrow as pa

from sqlfim.packing import Array, nested

#: A pattern's chance is within this factor of the support, and a burst multiplies it by as much.
SPREAD = 3
#: A burst lasts for the period over this. Between bursts, a pattern is this much rarer than usual.
BURST_BREVITY, LULL = 10, 1.5
#: The share of the changes that take a pattern's chance to 0.
DYING = 0.2
#: An item turns up alone with the chance of the support over this.
NOISE_RARITY = 5
LARGEST_PATTERN = 3


class Drift(StrEnum):
    none = "none"
    abrupt = "abrupt"
    gradual = "gradual"
    bursty = "bursty"
    mixed = "mixed"


@dataclass(frozen=True)
class DriftingStream:
    """`batches` of `batch_size` baskets, whose patterns are within a factor 3 of `support`.

    Each pattern changes about once in `period` batches, at times of its own. Under abrupt and
    gradual drift a fifth of the changes are to nothing at all, so patterns are born and die.
    """

    drift: Drift
    support: float = 0.01
    batches: int = 400
    batch_size: int = 1000
    period: int = 100
    patterns: int = 60
    seed: int = 0

    @cached_property
    def chances(self) -> Array:
        """The chance of each pattern in each batch."""
        rng = np.random.default_rng([self.seed, 0])
        kinds = list(Drift)[:-1] if self.drift == Drift.mixed else [self.drift]
        paths = [self._path(kinds[at % len(kinds)], rng) for at in range(self.patterns)]
        return np.asarray(np.minimum(self.support * np.array(paths).T, 1))

    @cached_property
    def itemsets(self) -> list[tuple[int, ...]]:
        """Every subset of a pattern. Up to a `support` of 5%, no other itemset can be frequent."""
        patterns = (np.flatnonzero(self._owner == at).tolist() for at in range(self.patterns))
        return [
            subset
            for items in patterns
            for size in range(1, len(items) + 1)
            for subset in combinations(items, size)
        ]

    @cached_property
    def supports(self) -> Array:
        """The true support of each of `itemsets` in each batch."""
        whole = self.chances[:, [self._owner[items[0]] for items in self.itemsets]]
        by_noise = self._noise ** np.array([len(items) for items in self.itemsets])
        return np.asarray(whole + (1 - whole) * by_noise)

    def present(self, batch: int) -> Array:
        """Whether each basket of a batch holds each item."""
        rng = np.random.default_rng([self.seed, 1, batch])
        drawn = rng.random((self.batch_size, self.patterns)) < self.chances[batch]
        return np.asarray(
            drawn[:, self._owner] | (rng.random((self.batch_size, len(self._owner))) < self._noise)
        )

    def baskets(self) -> pa.Table:
        """All the baskets, as lists in the column `items`."""
        batches = map(self.present, range(self.batches))
        lists = [nested(held.sum(axis=1), np.nonzero(held)[1].astype(np.int32)) for held in batches]
        return pa.table({"items": pa.chunked_array(lists)})

    @cached_property
    def _owner(self) -> Array:
        """The pattern of each item. Patterns have one, two or three."""
        return np.repeat(np.arange(self.patterns), 1 + np.arange(self.patterns) % LARGEST_PATTERN)

    @property
    def _noise(self) -> float:
        return self.support / NOISE_RARITY

    def _path(self, drift: Drift, rng: np.random.Generator) -> Array:
        """One pattern's chance over time, in units of `support`."""
        now = np.arange(self.batches)
        changes = np.append(0, np.cumsum(rng.exponential(self.period, self.batches)))
        levels = SPREAD ** rng.uniform(-1, 1, len(changes))
        latest = changes.searchsorted(now, "right") - 1
        if drift == Drift.none:
            return np.full(self.batches, levels[0])
        if drift == Drift.bursty:
            bursting = (latest > 0) & (now - changes[latest] < self.period / BURST_BREVITY)
            return np.asarray(np.where(bursting, SPREAD, 1) * levels[0] / LULL)
        levels[rng.random(len(levels)) < DYING] = 0
        return np.asarray(
            levels[latest] if drift == Drift.abrupt else np.interp(now, changes, levels)
        )
