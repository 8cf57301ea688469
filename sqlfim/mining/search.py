"""What a walk is looking for: the part that mining and counting share."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from sqlfim.mining.apart import Apart
from sqlfim.mining.levels import NODE, scatter
from sqlfim.mining.tree import Tree
from sqlfim.packing import Array
from sqlfim.parameters import MAX_ITEMSETS

#: A threshold that no count reaches.
NEVER = np.iinfo(np.int64).max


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
    #: Give, in place of all, a few that include every closed itemset.
    condensed: bool = False
    max_itemsets: int = MAX_ITEMSETS


EVERYTHING = Scope()


class Search(ABC):
    """Decides which of the extensions that a walk counts are recorded, and which are extended."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.max_size = min(scope.max_size or NEVER, 2**31 - 1)
        self.tree = Tree()
        self.apart = Apart(scope.apart)

    @property
    def floor(self) -> int:
        """No lower count is of any use."""
        return 1

    def start(self, totals: Array) -> Array:
        """Each root's first prefix: the included items, which `totals` of its baskets hold."""
        roots = np.zeros(len(totals), NODE)
        roots["root"], roots["id"], roots["implied"] = np.arange(len(roots)), -1, -1
        for size, item in enumerate(self.scope.included, 1):
            roots["parent"], roots["item"], roots["size"] = roots["id"], item, size
            roots["id"] = self.tree.nodes + roots["root"]
            roots["key"] += scatter(roots["item"])
            roots["count"] = totals if size == len(self.scope.included) else 0
            self.tree.add(roots)
        roots["count"] = totals
        return roots

    def allowed(self, prefixes: Array, found: Array) -> Array:
        """The `found` extensions that may stand beside the last item of their prefix."""
        if not self.apart:
            return found
        last = np.where(prefixes["size"] > 0, prefixes["item"], -1)[found["prefix"]]
        return found.compress(~self.apart.forbids(last, found["item"]))

    def alive(self, level: Array) -> Array:
        """The part of a level that is still worth extending."""
        alive: Array = level.compress(level["size"] < self.max_size)
        return alive

    @abstractmethod
    def grow(self, prefixes: Array, found: Array) -> Array:
        """Record the `found` extensions of `prefixes`, and give the level to extend further."""
