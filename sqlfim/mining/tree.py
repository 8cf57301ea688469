"""The itemsets that a search has recorded, as a prefix tree, and their listing.

A perfect extension is an item that is in every basket of its prefix. It changes no count, so it
needs no search: each node stands for its itemset with any subset of its perfect extensions.
"""

from math import comb

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import Column, order_by
from sqlfim.packing import Flags, Floats, Ints, nested

NO_NODE = -1
#: Itemsets are counted only up to 2 to this power, which is past any limit and fits in a float.
_MOST_DOUBLINGS = 100


class Tree:
    """A node is its parent's itemset and one more item. The first are the roots' empty itemsets."""

    def __init__(self, roots: int) -> None:
        self.root, self.count = Column(np.int32), Column(np.int64)
        self._parent, self._item, self._size = Column(np.int32), Column(np.int32), Column(np.int32)
        #: A node's perfect extensions are a chain of nodes, each of which names the next.
        self._perfect, self._chain_length = Column(np.int32), Column(np.int32)
        self.root.extend(np.arange(roots))
        for column in (self._parent, self._item, self._perfect):
            column.extend(np.full(roots, NO_NODE))
        for column in (self._size, self._chain_length):
            column.extend(np.zeros(roots))
        self.count.extend(np.zeros(roots))

    def __len__(self) -> int:
        return len(self.root.values)

    def add(self, parent: Ints, item: Ints, count: Ints) -> Ints:
        """New nodes, which inherit their parents' perfect extensions."""
        for inherited in (self._perfect, self._chain_length):
            inherited.extend(inherited.values.take(parent))
        return self._append(parent, item, count)

    def chain(self, nodes: Ints, last_perfect: Ints, perfect_siblings: Ints) -> None:
        """Give some nodes so many of their siblings as perfect extensions, from the last back."""
        self._perfect.values[nodes] = last_perfect
        self._chain_length.values[nodes] += perfect_siblings

    def childless(self) -> Flags:
        childless = np.ones(len(self), bool)
        childless[self._parent.values[self._parent.values != NO_NODE]] = False
        return childless

    def reaching(self, min_counts: Ints) -> Flags:
        """Whether each node has the count that its root asks for."""
        return self.count.values >= min_counts.take(self.root.values)

    def itemsets_in(self, nodes: Ints, min_size: int, max_size: int) -> Floats:
        """How many itemsets of those sizes each of the nodes stands for."""
        sizes, lengths = self._size.values.take(nodes), self._chain_length.values.take(nodes)
        base = int(lengths.max(initial=0)) + 1
        kinds, which = np.unique(sizes.astype(np.int64) * base + lengths, return_inverse=True)
        ways = [
            _subsets(length, fewest=max(min_size - size, 0), most=max_size - size)
            for size, length in (divmod(kind, base) for kind in kinds.tolist())
        ]
        return np.array(ways, np.float64).take(which)

    def with_each_subset(self, nodes: Ints, max_size: int) -> Ints:
        """The nodes, and new ones for all the other itemsets that they stand for."""
        every, extension = [nodes], self._perfect.values.take(nodes)
        while len(growing := self._can_grow(nodes, extension, max_size)):
            # Each itemset goes on down its chain twice: without this extension, and with it.
            without, extension = nodes.take(growing), extension.take(growing)
            every.append(self._extended(without, extension))
            nodes = np.concatenate([without, every[-1]])
            extension = np.tile(self._perfect.values.take(extension), 2)
        return np.concatenate(every)

    def with_whole_chains(self, nodes: Ints, max_size: int) -> Ints:
        """For each of the nodes, one for the largest itemset that it stands for."""
        nodes, extension = nodes.copy(), self._perfect.values.take(nodes)
        while len(growing := self._can_grow(nodes, extension, max_size)):
            nodes[growing] = self._extended(nodes[growing], extension[growing])
            extension[growing] = self._perfect.values.take(extension[growing])
        return nodes

    def listed(self, nodes: Ints) -> pa.Table:
        """The nodes' own itemsets as (root, codes, count), by size, with rising codes."""
        sizes = self._size.values.take(nodes)
        nodes = nodes.take(order_by(sizes))
        groups = enumerate(np.split(nodes, np.cumsum(np.bincount(sizes))))
        lists = [self._codes(group, size) for size, group in groups if len(group)]
        return pa.table(
            {
                "root": self.root.values.take(nodes),
                "codes": pa.chunked_array(lists, pa.list_(pa.int32())),
                "count": self.count.values.take(nodes),
            }
        )

    def _append(self, parent: Ints, item: Ints, count: Ints) -> Ints:
        self._parent.extend(parent)
        self._item.extend(item)
        self.count.extend(count)
        self._size.extend(self._size.values.take(parent) + 1)
        self.root.extend(self.root.values.take(parent))
        return np.arange(len(self) - len(parent), len(self))

    def _can_grow(self, nodes: Ints, extension: Ints, max_size: int) -> Ints:
        return np.flatnonzero((extension != NO_NODE) & (self._size.values.take(nodes) < max_size))

    def _extended(self, nodes: Ints, extension: Ints) -> Ints:
        """Nodes that are only to be listed, and so have no chains. The search must be over."""
        item, count = self._item.values.take(extension), self.count.values.take(nodes)
        return self._append(nodes, item, count)

    def _codes(self, nodes: Ints, size: int) -> pa.ListArray:
        """The sorted items on the way up from each of some nodes of one size."""
        codes = np.empty((len(nodes), size), np.int32)
        for place in range(size):
            codes[:, place] = self._item.values.take(nodes)
            nodes = self._parent.values.take(nodes)
        codes.sort()
        return nested(np.full(len(codes), size), codes.ravel())


def _subsets(items: int, fewest: int, most: int) -> int:
    """How many subsets of so many items have from `fewest` to `most` of them."""
    most = min(most, items, fewest + _MOST_DOUBLINGS)
    return min(sum(comb(items, size) for size in range(fewest, most + 1)), 2**_MOST_DOUBLINGS)
