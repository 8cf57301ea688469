"""The itemsets that a stream follows: the frequent ones, and those that could soon be."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.mining.counter import count
from sqlfim.packing import Array, flat, nested
from sqlfim.store.steps import Sql
from sqlfim.store.store import Store


class Tracked:
    """A family of itemsets, closed under subsets. Its *members* are in rising order of `ids`.

    A member keeps its id for as long as it is tracked, and the tables know it by that. In memory,
    a *vector* has one number for each member, in this order.
    """

    def __init__(self, codes: pa.Array | pa.ChunkedArray, ids: Array, next_id: int = 0) -> None:
        self.codes, self.ids = nested(*flat(codes)), ids
        self._next_id = max(next_id, int(ids.max(initial=-1)) + 1)

    def __len__(self) -> int:
        return len(self.codes)

    def renewed(self, keep: Array, found: pa.Array | pa.ChunkedArray) -> "Renewal":
        """The members to `keep` and the itemsets `found`, as a family of their own."""
        found = nested(*flat(found))
        places = self.find(found)
        stays = keep.copy()
        stays[places[places >= 0]] = True
        unknown = found.filter(places < 0)
        if stays.all() and not len(unknown):
            return Renewal(self, np.arange(len(self)), places)

        # An itemset may have been found in several roots, and joins once.
        which = _keys(unknown).dictionary_encode().indices.to_numpy()
        joining = unknown.take(np.unique(which, return_index=True)[1])
        survivors = np.flatnonzero(stays)
        new_places = np.empty(len(found), np.intp)
        new_places[places >= 0] = survivors.searchsorted(places[places >= 0])
        new_places[places < 0] = len(survivors) + which
        family = Tracked(
            pa.concat_arrays([self.codes.take(survivors), joining]),
            np.append(self.ids[survivors], self._next_id + np.arange(len(joining))),
            self._next_id,
        )
        return Renewal(family, survivors, new_places)

    def recoded(self, codes: pa.Array) -> Self:
        """The same members, with their items under other codes."""
        return type(self)(codes, self.ids, self._next_id)

    def vector(self, ids: Array, values: Array, missing: float = np.nan) -> Array:
        """The `values` of the members with these `ids`, as a vector."""
        vector = np.full(len(self), missing)
        vector[self.ids.searchsorted(ids)] = values
        return vector

    def find(self, codes: pa.Array) -> Array:
        """The place of each itemset, or -1."""
        return np.asarray(pc.index_in(_keys(codes), _keys(self.codes)).fill_null(-1))

    def counts(self, store: Store, baskets: Sql, roots: int, chosen: Array) -> Iterator[Array]:
        """For each root of the baskets, the counts of the `chosen` members alone."""
        family = self.closure(chosen)
        counted = count(store, baskets, self.codes.filter(family), roots)
        return (counts[chosen[family]] for counts in by_root(counted, roots, family.sum()))

    def closure(self, chosen: Array) -> Array:
        """Whether each member is a subset of a `chosen` one."""
        chosen = chosen.copy()
        for members, subsets in reversed(self._levels):
            chosen[subsets[:, chosen[members]]] = True
        return chosen

    def monotone(self, supports: Array) -> Array:
        """The supports, each lowered to that of its rarest subset."""
        supports = supports.copy()
        for members, subsets in self._levels:
            supports[members] = np.minimum(supports[members], supports.take(subsets).min(axis=0))
        return supports

    @cached_property
    def _levels(self) -> list[tuple[Array, Array]]:
        """For each size from 2 up: its members, and in rows their subsets of one item less."""
        levels, sizes = [], flat(self.codes)[0]
        for size in range(2, sizes.max(initial=0) + 1):
            members = np.flatnonzero(sizes == size)
            items = flat(self.codes.take(members))[1].reshape(-1, size)
            less = np.concatenate([np.delete(items, at, axis=1) for at in range(size)])
            subsets = self.find(nested(np.full(len(less), size - 1), less.ravel()))
            levels.append((members, subsets.reshape(size, -1)))
        return levels


@dataclass(frozen=True)
class Renewal:
    """A change of members. The new `family` has the survivors first, and then those that join."""

    family: Tracked
    #: The place that each survivor had, and the place that each found itemset now has.
    survivors: Array
    found: Array

    @property
    def joined(self) -> Array:
        """Whether each member of the new family is new."""
        return np.arange(len(self.family)) >= len(self.survivors)

    def carried(self, vector: Array, missing: float = np.nan) -> Array:
        """A vector of the old family as one of the new, with `missing` for those that joined."""
        carried = np.full(len(self.family), missing)
        carried[: len(self.survivors)] = vector[self.survivors]
        return carried


def by_root(counted: pa.Table, roots: int, members: int) -> Iterator[Array]:
    """The counter's (root, member, count) as one vector of counts for each root in turn."""
    known = counted.select(["root", "member", "count"]).drop_null()
    root, member, counts = (column.to_numpy() for column in known.columns)
    order = np.argsort(root, kind="stable")
    for first, last in pairwise(np.searchsorted(root[order], np.arange(roots + 1))):
        vector = np.zeros(members)
        vector[member[order[first:last]]] = counts[order[first:last]]
        yield vector


def _keys(codes: pa.Array) -> pa.Array:
    """Each itemset as the bytes of its codes, which Arrow can hash."""
    lengths, values = flat(codes)
    values = values.astype(np.int32)
    offsets = values.itemsize * np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(values)]
    return pa.Array.from_buffers(pa.large_binary(), len(lengths), buffers)
