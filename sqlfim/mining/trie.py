"""Given itemsets as a prefix tree, so that a basket can be led to all those that it holds."""

from itertools import pairwise

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import sum_by
from sqlfim.mining.index import MISSING, Index, pair_keys
from sqlfim.packing import HEAD_BITS, Flags, Ints, Words, bits, flat

#: A root's item. It is above every code, as each node's item is above its children's.
_NO_ITEM = 2**31


class Trie:
    """A node is an itemset of one root, and each of its children adds an item of a lower code.

    So a path takes its items from the tail first, and then from the head. The first nodes are the
    roots' empty itemsets. The others are numbered by their parents, and then by their items.
    """

    def __init__(self, itemsets: pa.Table) -> None:
        """`itemsets` are (root, codes, count). Their subsets need not be among them."""
        sizes, codes = flat(itemsets["codes"])
        ends, width = np.cumsum(sizes), int(codes.max()) + 1
        #: The node of each of the itemsets.
        self.nodes = itemsets["root"].to_numpy().astype(np.int64)
        self.roots = int(self.nodes.max()) + 1
        parents, items = [np.full(self.roots, -1)], [np.full(self.roots, _NO_ITEM)]
        edges = [self.roots]  # where each depth's nodes end
        for depth in range(1, sizes.max() + 1):
            longer = np.flatnonzero(sizes >= depth)
            steps = self.nodes[longer] * width + codes[ends[longer] - depth]
            distinct, which = np.unique(steps, return_inverse=True)
            self.nodes[longer] = edges[-1] + which
            parents.append(distinct // width)
            items.append(distinct % width)
            edges.append(edges[-1] + len(distinct))
        self.parent, self.item = np.concatenate(parents), np.concatenate(items)
        self.first_child = self.parent.searchsorted(np.arange(len(self)))

        children = np.arange(self.roots, len(self))
        in_tail = self.item[children] >= HEAD_BITS
        by_head, self._by_tail = children[~in_tail], children[in_tail]
        #: The bits that lead from each node to its children.
        self.head_children: Words = sum_by(
            bits(self.item[by_head]), self.parent[by_head], len(self)
        )
        self.has_tail_children: Flags = np.zeros(len(self), bool)
        self.has_tail_children[self.parent[self._by_tail]] = True
        self._tail_steps = Index(pair_keys(self.parent[self._by_tail], self.item[self._by_tail]))

        #: Each node's count, or the least that it can be, if it is not one of the itemsets.
        self.count = np.zeros(len(self), np.int64)
        self.count[self.nodes] = itemsets["count"].to_numpy()
        #: All the bits below each node, and the sum of the counts there, by way of the head alone.
        self.reach, self.occurrences = self.head_children.copy(), np.zeros(len(self), np.int64)
        for start, stop in reversed(list(pairwise(edges))):
            self._pass_up(np.arange(start, stop))

    def __len__(self) -> int:
        return len(self.parent)

    def tail_children(self, nodes: Ints, codes: Ints) -> tuple[Ints, Ints]:
        """The places at which a code leads from the node to a child, and those children."""
        steps = self._tail_steps.find(pair_keys(nodes, codes))
        places = np.flatnonzero(steps != MISSING)
        return places, self._by_tail.take(steps.take(places))

    def _pass_up(self, nodes: Ints) -> None:
        np.maximum.at(self.count, self.parent[nodes], self.count[nodes])
        nodes = nodes[self.item[nodes] < HEAD_BITS]
        parents = self.parent[nodes]
        np.bitwise_or.at(self.reach, parents, self.reach[nodes])
        np.add.at(self.occurrences, parents, self.occurrences[nodes] + self.count[nodes])
