"""Pairs of items that no itemset may hold together, such as a product and its own aisle."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from sqlfim.mining.index import MISSING, Index, pair_keys
from sqlfim.packing import Flags, Ints, spans


class Apart:
    """Answers for whole arrays of codes at once. It is false if there is no such pair."""

    def __init__(self, pairs: Sequence[tuple[int, int]]) -> None:
        one_way = np.array(pairs, np.int64).reshape(-1, 2)
        self._items, self._partners = np.concatenate([one_way, one_way[:, ::-1]]).T
        self._pairs = Index(np.unique(pair_keys(self._items, self._partners)))

    def __bool__(self) -> bool:
        return len(self._items) > 0

    def forbids(self, items: Ints, others: Ints) -> Flags:
        """Whether each of the items must stay apart from the one at its place in `others`."""
        return self._pairs.find(pair_keys(items, others)) != MISSING

    def partners(self, items: ArrayLike) -> Ints:
        """The codes that must stay apart from any of the items."""
        return np.compress(np.isin(self._items, items), self._partners)

    def from_a_sibling(self, prefix: Ints, item: Ints, asked: Flags) -> Flags:
        """Which of the `asked` items of a level must stay apart from another of their prefix."""
        places = np.flatnonzero(asked)
        first = prefix.searchsorted(prefix[places], "left")
        siblings = prefix.searchsorted(prefix[places], "right") - first
        own, sibling = np.repeat(places, siblings), spans(first, siblings)
        clashes = np.zeros(len(item), bool)
        clashes[own[self.forbids(item[own], item[sibling])]] = True
        return clashes
