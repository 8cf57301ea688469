"""What the level loop asks of a way of counting. There are three: pairs, bitmaps and heads."""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np

from sqlfim.mining.levels import Extensions, Level
from sqlfim.packing import Ints
from sqlfim.store.steps import Sql


@dataclass(frozen=True)
class Rows:
    """The baskets that hold each of a level's prefixes. Each kernel has a form of its own."""

    #: By prefix: how many baskets hold it.
    baskets: Ints


@dataclass(frozen=True)
class PlainRows(Rows):
    """The form in which a search begins: a row (prefix, head, tail) for each basket."""

    relation: Sql


class Kernel(ABC):
    """Counts the itemsets of one level together with each of their earlier siblings."""

    level: Level

    @abstractmethod
    def slices(self) -> list[Ints]:
        """The places in the level that it is to extend, in slices that each fit in memory."""

    @abstractmethod
    def count(self, places: Ints, cutoff: int) -> AbstractContextManager[tuple[Extensions, Rows]]:
        """Take the itemsets at some places as prefixes, and give their extensions and their rows.

        Those itemsets are the children of the level's own prefixes, and are numbered from 0 in the
        order of `places`. That number is the `prefix` of the extensions and of the new rows.
        Extensions with a count under `cutoff` are left out. The rows last for the block.
        """

    def count_with_all_earlier(self, cutoff: int) -> Ints:
        """For each itemset, its count together with all of its earlier siblings at once.

        It is 0 where that is under `cutoff`, and in a kernel that has no cheap way to tell.
        """
        return np.zeros(len(self.level), np.int64)
