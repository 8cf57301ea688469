"""What the search and the kernels hand each other: a level, and the extensions counted for it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sqlfim.mining.arrays import group_starts, order_by
from sqlfim.packing import Flags, Ints


@dataclass(frozen=True)
class Extensions:
    """Counted candidates, in no order. Each is a prefix and one more item."""

    #: The prefix's place among those that were counted together. Its rows carry this number.
    prefix: Ints
    #: Where the item is in those rows: a bit of the head, or from 64 on a number in the tail.
    slot: Ints
    item: Ints
    count: Ints

    def take(self, places: Ints) -> "Extensions":
        columns = self.prefix, self.slot, self.item, self.count
        return Extensions(*(column.take(places) for column in columns))

    def where(self, chosen: Flags) -> "Extensions":
        return self.take(np.flatnonzero(chosen))

    def sibling_order(self) -> Ints:
        """The places by prefix, and then by falling count, so that rare items have few rows."""
        return order_by(self.prefix, self.count.max(initial=0) - self.count, self.slot)


@dataclass(frozen=True)
class Level:
    """Itemsets of one size that the search has kept, in the order of their prefixes.

    Those of one prefix are siblings. An itemset is extended only by the items of its earlier
    siblings, so the search comes to each itemset once.
    """

    #: The number of items in each.
    size: int
    root: Ints
    #: Its place in the search's tree.
    node: Ints
    # These are as in `Extensions`.
    prefix: Ints
    slot: Ints
    item: Ints
    count: Ints

    def __len__(self) -> int:
        return len(self.node)

    def take(self, places: Ints) -> "Level":
        columns = self.root, self.node, self.prefix, self.slot, self.item, self.count
        return Level(self.size, *(column.take(places) for column in columns))

    def where(self, chosen: Flags) -> "Level":
        return self if chosen.all() else self.take(np.flatnonzero(chosen))

    @cached_property
    def rank(self) -> Ints:
        """For each itemset, how many of its siblings come before it."""
        return np.arange(len(self)) - group_starts(self.prefix)

    @cached_property
    def width(self) -> Ints:
        """For each itemset, how many share its prefix. One that is alone leads no further."""
        return np.bincount(self.prefix).take(self.prefix)

    def slots_by_prefix(self) -> tuple[Ints, list[Ints]]:
        """The prefixes that it has, and the slots of each one's itemsets."""
        prefixes, starts = np.unique(self.prefix, return_index=True)
        return prefixes, np.split(self.slot, starts[1:])

    def by_slot(self) -> "Level":
        """The same itemsets, with siblings in the order of their slots."""
        return self.take(order_by(self.prefix, self.slot))

    def reslotted(self) -> "Level":
        """The same itemsets, for new rows in which each prefix's siblings take the slots from 0."""
        return replace(self, slot=self.rank)

    def extensions(self, prefix: Ints, sibling: Ints, count: Ints) -> Extensions:
        """Counted candidates, each of which adds the item of a `sibling`: a place in this level."""
        return Extensions(prefix, self.slot.take(sibling), self.item.take(sibling), count)
