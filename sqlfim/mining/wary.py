"""The usual search, which sees early when an answer will be too large."""

from math import comb

import numpy as np

from sqlfim.mining.frequent import Frequent
from sqlfim.mining.levels import Extensions, Level
from sqlfim.mining.search import NEVER
from sqlfim.packing import Ints

#: If longer itemsets than this are too many, the walk soon finds that out for itself.
LONGEST_FORESEEN = 12


class Wary(Frequent):
    """Judges from the items' counts whether the itemsets of one size alone pass the limit.

    The walk goes depth first, and could spend minutes on long candidates that fail before it has
    met enough itemsets to give up. So if they are surely too many, this gives up at once, and if
    that is only likely, it stops at their size. It does neither for several roots.
    """

    _stopped_short = False

    @property
    def must_go_deeper(self) -> bool:
        """Whether it stopped for nothing, so that a whole search is needed after all."""
        return self._stopped_short and not self.given_up.all()

    def first_level(self, totals: Ints, items: Extensions) -> Level:
        level = super().first_level(totals, items)
        if len(totals) > 1 or not len(level):
            return level
        baskets, limit = int(totals[0]), self.scope.max_itemsets
        included = level.size - 1
        sizes = range(2, min(self.max_size - included, LONGEST_FORESEEN) + 1)
        if not self.apart and any(self._surely(level, baskets, size) > limit for size in sizes):
            self.min_counts[0] = NEVER
            return level.where(self.worth_extending(level))
        for size in sizes:
            if included + size < self.max_size and self._likely(level, baskets, size) > limit:
                self.max_size, self._stopped_short = included + size, True
        return level

    def _surely(self, items: Level, baskets: int, size: int) -> int:
        """At least this many sets of so many of the items are frequent.

        The baskets hold the fewest such sets when they are all of the same length. What the rare
        sets cannot account for is left to frequent ones, none of which outcounts the top item.
        """
        occurrences = baskets * comb(int(items.count.sum()) // baskets, size)
        of_rare_sets = (self.cutoff - 1) * comb(len(items), size)
        return (occurrences - of_rare_sets) // int(items.count.max())

    def _likely(self, items: Level, baskets: int, size: int) -> int:
        """At least this many would be, if the items were independent."""
        common_enough = baskets * (items.count / baskets) ** size >= self.cutoff
        return comb(int(np.count_nonzero(common_enough)), size)
