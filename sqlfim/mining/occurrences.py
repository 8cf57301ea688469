"""Lays out each time that a basket holds an itemset of a trie, with what its items are worth."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import slices
from sqlfim.mining.trie import Trie
from sqlfim.packing import Floats, Ints, Words, bits, flat, spans

#: Arrays of so many occurrences stay in the processor's cache.
AT_ONCE = 1 << 16
#: The commonest items, with the codes 0 to 2, are in most occurrences, so SQL adds those itself.
STAPLES = 3
STAPLE_BITS = np.uint64(2**STAPLES - 1)


class Occurrences(NamedTuple):
    """In each, a basket holds a node's itemset, whose items are `worth` so much in it."""

    node: Ints
    basket: Ints
    worth: Floats

    def take(self, places: Ints | slice) -> "Occurrences":
        return Occurrences(self.node[places], self.basket[places], self.worth[places])


class ValuedBaskets:
    """A batch of (root, head, tail, worth), to be led down a trie."""

    def __init__(self, batch: pa.RecordBatch, trie: Trie) -> None:
        self.trie = trie
        self.root, self.head = batch["root"].to_numpy().astype(np.intp), batch["head"].to_numpy()
        self.tail_size, self.tail = flat(batch["tail"])
        self.first_in_tail = np.cumsum(self.tail_size) - self.tail_size
        sizes, worth = flat(batch["worth"])
        self.first_worth = np.cumsum(sizes) - sizes
        self.worth = np.where(np.isnan(worth), 0, worth)  # NumPy gets a NULL as NaN

    def staples(self) -> tuple[Ints, list[Floats]]:
        """Each basket's staples as bits, and what each of them is worth there, or else 0."""
        worths = []
        for bit in bits(np.arange(STAPLES)):
            holders = np.flatnonzero(self.head & bit)
            below = np.bitwise_count(self.head.take(holders) & (bit - np.uint64(1)))
            worths.append(np.zeros(len(self.head)))
            worths[-1][holders] = self.worth.take(self.first_worth.take(holders) + below)
        return (self.head & STAPLE_BITS).astype(np.int32), worths

    def by_tails(self) -> Iterator[Occurrences]:
        """The occurrences of the nodes that have no item of the head, from the roots on."""
        roots = Occurrences(self.root, np.arange(len(self.root)), np.zeros(len(self.root)))
        return self._with_tail_items(roots, self.tail_size)

    def by_heads(self, held: Occurrences) -> Iterator[Occurrences]:
        """The occurrences of the nodes that add items of the head, but no staple, to the `held`."""
        for start in range(0, len(held.node), AT_ONCE):
            part = held.take(slice(start, start + AT_ONCE))
            if len((longer := self._with_one_head_item(part)).node):
                yield longer
                yield from self.by_heads(longer)

    def head_worths(self, held: Occurrences) -> Iterator[tuple[Ints, Words, Words, Floats]]:
        """What lies ahead of some occurrences, as the (node, head, bit, worth) of each item.

        The head keeps only the bits that the node can reach. Bit 0 stands for the node's own items.
        """
        whole = self.head.take(held.basket)
        ahead = whole & self.trie.reach.take(held.node)
        yield held.node, ahead, np.zeros_like(ahead), held.worth
        order, rounds = _bit_by_bit(ahead)
        held, whole, ahead = held.take(order), whole[order], ahead[order]
        for some, below in rounds:
            place = self.first_worth.take(held.basket[some]) + np.bitwise_count(whole[some] & below)
            yield held.node[some], ahead[some], below + np.uint64(1), self.worth.take(place)

    def _with_tail_items(self, held: Occurrences, earlier: Ints) -> Iterator[Occurrences]:
        """`held`, and all that follows by the `earlier` items of each one's tail."""
        yield held
        earlier = earlier * self.trie.has_tail_children.take(held.node)
        for part in slices(earlier, AT_ONCE):
            source = np.repeat(np.arange(part.start, part.stop), earlier[part])
            entry = spans(self.first_in_tail.take(held.basket[part]), earlier[part])
            hits, child = self.trie.tail_children(held.node.take(source), self.tail.take(entry))
            if not len(hits):
                continue
            _, basket, worth = held.take(source.take(hits))
            place = entry.take(hits) - self.first_in_tail.take(basket)
            first = self.first_worth.take(basket) + np.bitwise_count(self.head.take(basket))
            longer = Occurrences(child, basket, worth + self.worth.take(first + place))
            yield from self._with_tail_items(longer, place)

    def _with_one_head_item(self, held: Occurrences) -> Occurrences:
        choices = self.trie.head_children.take(held.node)
        head = self.head.take(held.basket)
        order, rounds = _bit_by_bit(head & choices & ~STAPLE_BITS)
        node, basket, worth = held.take(order)
        choices, head = choices.take(order), head.take(order)
        first_child, first_worth = self.trie.first_child.take(node), self.first_worth.take(basket)
        parts = [held.take(slice(0))]
        for some, below in rounds:
            # Children and worths are in the order of their bits, so the bits below give a place.
            child = first_child[some] + np.bitwise_count(choices[some] & below)
            added = self.worth.take(first_worth[some] + np.bitwise_count(head[some] & below))
            parts.append(Occurrences(child, basket[some], worth[some] + added))
        return Occurrences(*map(np.concatenate, zip(*parts, strict=True)))


def _bit_by_bit(words: Words) -> tuple[Ints, Iterator[tuple[slice, Words]]]:
    """The places of the words that have bits, the fullest last; and a round for each of their bits.

    A round gives the words that have a bit left, as a slice of that order, and for each a mask of
    all that is below the lowest such bit.
    """
    filled = np.flatnonzero(words != 0)
    sizes = np.bitwise_count(words.take(filled))
    order = filled.take(sizes.argsort(kind="stable"))

    def rounds() -> Iterator[tuple[slice, Words]]:
        left = words.take(order)
        for spent in np.cumsum(np.bincount(sizes))[:-1].tolist():
            less = left[spent:] - np.uint64(1)
            yield slice(spent, None), less & ~left[spent:]
            left[spent:] &= less

    return order, rounds()
