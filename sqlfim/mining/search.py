"""What a walk is looking for: the part that mining and counting share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from sqlfim.mining.apart import Apart
from sqlfim.mining.kernel import Kernel
from sqlfim.mining.levels import Extensions, Level
from sqlfim.mining.tree import Tree
from sqlfim.packing import Flags, Ints
from sqlfim.parameters import MAX_ITEMSETS

#: A threshold that no count reaches.
NEVER = np.iinfo(np.int64).max
_ANY_SIZE = np.iinfo(np.int32).max
_NO_ITEM = -1


@dataclass(frozen=True)
class Scope:
    """Which frequent itemsets are wanted."""

    max_size: int | None = None
    #: Codes of items that every itemset holds, and of items that none does.
    included: tuple[int, ...] = ()
    excluded: tuple[int, ...] = ()
    #: Pairs of codes, in either order, that no itemset holds together.
    apart: tuple[tuple[int, int], ...] = ()
    #: Raise each root's threshold to the count of its k-th itemset of `min_size` items or more.
    #: Smaller itemsets that reach that threshold are listed too, so no subset is missing.
    top_k: int | None = None
    min_size: int = 1
    #: Give, in place of all, a few that include every closed itemset; or, if `maximal` as well,
    #: fewer still that include every maximal one. Neither goes with a `max_size`.
    condensed: bool = False
    maximal: bool = False
    max_itemsets: int = MAX_ITEMSETS


EVERYTHING = Scope()


class Search(ABC):
    """Decides which of the extensions that a walk counts are recorded, and which are extended."""

    def __init__(self, scope: Scope, roots: int) -> None:
        self.scope, self.tree, self.apart = scope, Tree(roots), Apart(scope.apart)
        self.max_size = min(scope.max_size or _ANY_SIZE, _ANY_SIZE)
        self._apart_from_included = self.apart.partners(scope.included)

    @property
    def cutoff(self) -> int:
        """No lower count is of any use."""
        return 1

    @property
    def is_contradictory(self) -> bool:
        """Whether the included items alone break the scope, so that there is no itemset."""
        included = self.scope.included
        return len(included) > self.max_size or any(np.isin(included, self._apart_from_included))

    def first_level(self, totals: Ints, items: Extensions) -> Level:
        """The level below each root's included items, which `totals` of its baskets hold."""
        barred = [*self.scope.included, *self.scope.excluded, *self._apart_from_included]
        return self.next_level(self._start(totals), items.where(~np.isin(items.item, barred)))

    def next_level(self, prefixes: Level, found: Extensions) -> Level:
        """Record the wanted ones of the `found` extensions, and give those to be extended."""
        wanted = self._wanted(prefixes, found) & (prefixes.size < self.max_size)
        if self.apart:
            # Both of a candidate's last two items have been tested against all of its others.
            wanted &= ~self.apart.forbids(prefixes.item.take(found.prefix), found.item)
        level = self._keep(prefixes, found.where(wanted))
        return level.where(self.worth_extending(level))

    def worth_extending(self, level: Level) -> Flags:
        """Which itemsets may still be part of a longer one that is wanted."""
        return np.full(len(level), level.size < self.max_size)

    def look_ahead(self, kernel: Kernel) -> Flags:
        """Settle some of a kernel's itemsets without a search, and say which. Most searches cannot.

        A settled itemset is not extended, but its item still extends its later siblings.
        """
        return np.zeros(len(kernel.level), bool)

    @abstractmethod
    def _wanted(self, prefixes: Level, found: Extensions) -> Flags:
        """Which extensions belong in the answer."""

    @abstractmethod
    def _keep(self, prefixes: Level, found: Extensions) -> Level:
        """Record wanted extensions, and give those that the search goes on from."""

    def _start(self, totals: Ints) -> Level:
        """Each root's first prefix, which is the included items."""
        roots = np.arange(len(totals))
        none = np.full(len(roots), _NO_ITEM)
        level = Level(0, roots, node=roots, prefix=roots, slot=none, item=none, count=totals)
        for size, item in enumerate(self.scope.included, 1):
            # The itemsets on the way there get a count of 0, and so are never listed.
            count = totals if size == len(self.scope.included) else np.zeros_like(totals)
            level = self._record(level, Extensions(roots, none, np.full(len(roots), item), count))
        return level

    def _record(self, prefixes: Level, found: Extensions) -> Level:
        """Add extensions, which are in the order of their prefixes, to the tree."""
        nodes = self.tree.add(prefixes.node.take(found.prefix), found.item, found.count)
        roots = prefixes.root.take(found.prefix)
        return Level(
            prefixes.size + 1, roots, nodes, found.prefix, found.slot, found.item, found.count
        )
