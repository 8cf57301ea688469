"""The itemsets that a stream follows, and the numbers that it keeps for each."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.packing import Array, flat, nested


class Tracked:
    """A family that is closed under subsets, with named vectors of one number for each member.

    A vector is replaced, never changed in place: that is how a commit knows what to write.
    """

    def __init__(self, codes: pa.Array | pa.ChunkedArray, vectors: dict[str, Array]) -> None:
        self.codes = nested(*flat(codes))
        self.vectors = vectors
        self._subsets: list[tuple[Array, Array]] | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, name: str) -> Array:
        """A vector. It is NaN for the members that have joined since it was set."""
        return self.vectors[name] if name in self.vectors else np.full(len(self), np.nan)

    def renew(self, keep: Array, found: pa.Array | pa.ChunkedArray) -> Array:
        """Track the members to `keep` and the itemsets `found`. Gives the place of each found."""
        listed = pa.concat_arrays([self.codes.filter(keep), nested(*flat(found))])
        places = _keys(listed).dictionary_encode().indices.to_numpy()
        codes = listed.take(np.unique(places, return_index=True)[1])
        before = self.find(codes)
        if len(codes) == len(self) and (before >= 0).all():
            return np.asarray(before[places[keep.sum() :]])
        self.codes, self._subsets = codes, None
        self.vectors = {name: np.append(old, np.nan)[before] for name, old in self.vectors.items()}
        return np.asarray(places[keep.sum() :])

    def find(self, codes: pa.Array) -> Array:
        """The place of each itemset, or -1."""
        return np.asarray(pc.index_in(_keys(codes), _keys(self.codes)).fill_null(-1))

    def closure(self, chosen: Array) -> Array:
        """Whether each member is a subset of a `chosen` one."""
        chosen = chosen.copy()
        for members, subsets in reversed(self._levels()):
            chosen[subsets[:, chosen[members]]] = True
        return chosen

    def monotone(self, supports: Array) -> Array:
        """The supports, each lowered to that of its rarest subset."""
        supports = supports.copy()
        for members, subsets in self._levels():
            supports[members] = np.minimum(supports[members], supports.take(subsets).min(axis=0))
        return supports

    def _levels(self) -> list[tuple[Array, Array]]:
        """For each size from 2 up: its members, and in rows their subsets of one item less."""
        if self._subsets is None:
            self._subsets, sizes = [], flat(self.codes)[0]
            for size in range(2, sizes.max(initial=0) + 1):
                members = np.flatnonzero(sizes == size)
                items = flat(self.codes.take(members))[1].reshape(-1, size)
                less = np.concatenate([np.delete(items, at, axis=1) for at in range(size)])
                subsets = self.find(nested(np.full(len(less), size - 1), less.ravel()))
                self._subsets.append((members, subsets.reshape(size, -1)))
        return self._subsets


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
    offsets = 4 * np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(values.astype(np.int32))]
    return pa.Array.from_buffers(pa.large_binary(), len(lengths), buffers)
