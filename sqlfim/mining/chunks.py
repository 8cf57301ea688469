"""Holds the bitmaps that were made from some rows, by chunk and slot."""

from functools import partial
from itertools import chain
from typing import Self

import numpy as np

from sqlfim.mining.transposing import CHUNK_ROWS, Transposed, transposed
from sqlfim.packing import HEAD_BITS, Ints, Words
from sqlfim.store.flow import mapped
from sqlfim.store.steps import Sql, compose, step
from sqlfim.store.store import Store

BITS_PER_BATCH = 1 << 24
#: The address of the one bitmap that stands for all the empty ones.
EMPTY = 0


class Chunks:
    """The bitmaps of some rising `slots`.

    The rows' prefixes are called origins here, since the prefixes of later levels grow from them.
    """

    def __init__(self, store: Store, slots: Ints, parts: list[Transposed]) -> None:
        self.store, self.slots = store, slots
        #: By chunk: its origin, and the weight of each of its rows.
        self.origin = np.concatenate([part.prefix for part in parts])
        self.weight = np.concatenate([part.weight for part in parts])
        #: By origin: how many chunks it has.
        self.sizes = np.bincount(self.origin)
        self._by_origin = np.argsort(self.origin, kind="stable")
        self._firsts = np.cumsum(self.sizes) - self.sizes

        empty = np.zeros((1, CHUNK_ROWS // 64), np.uint64)
        self._bitmaps = np.concatenate([empty, *chain.from_iterable(p.bitmaps for p in parts)])
        filled = np.concatenate([part.filled for part in parts])
        #: By chunk and column: its bitmap's address. The slots are the columns, in their order.
        self.addresses = np.where(filled, filled.cumsum().reshape(filled.shape), EMPTY)

    @classmethod
    def of_rows(cls, store: Store, rows: Sql, slots: Ints, origins: int) -> Self:
        """From rows (prefix, head, weight), which have tails too if a slot needs them."""
        slots = np.unique(slots)
        ordered = step("mining/by_prefix", rows=rows) if origins > 1 else compose("FROM $r", r=rows)
        batch_size = max(BITS_PER_BATCH // max(len(slots), HEAD_BITS), CHUNK_ROWS)
        with store.batches(ordered, batch_size) as batches:
            parts = list(mapped(partial(transposed, slots=slots), batches, store.threads))
        return cls(store, slots, parts)

    def columns(self, slots: Ints) -> Ints:
        return self.slots.searchsorted(slots)

    def of_origin(self, origin: Ints | int, nth: Ints) -> Ints:
        """The `nth` chunk of each origin."""
        return self._by_origin.take(self._firsts.take(origin) + nth)

    def all_of(self, origin: int) -> Ints:
        """Every chunk of one origin."""
        return self.of_origin(origin, np.arange(self.sizes[origin]))

    def bitmaps_at(self, addresses: Ints) -> Words:
        return self._bitmaps.take(addresses, axis=0)

    def bitmaps(self, chunk: Ints, column: Ints) -> Words:
        """A line of words for each chunk and column, which are broadcast against each other."""
        return self.bitmaps_at(self.addresses.take(chunk * len(self.slots) + column))
