"""The itemsets that a search has recorded, as a prefix tree, and their listing."""

from math import comb

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import NODE
from sqlfim.packing import Array, nested

_KEPT = ("item", "root", "size", "parent", "implied", "count")


class Tree:
    """Each node stands for its itemset together with any subset of its perfect extensions.

    A perfect extension is in every basket of its prefix: it changes no count, and needs no search.
    """

    def __init__(self) -> None:
        self._columns = {name: [np.zeros(0, NODE[name])] for name in _KEPT}
        self.nodes = 0

    def add(self, nodes: Array) -> None:
        for name, parts in self._columns.items():
            parts.append(nodes[name].copy())
        self.nodes += len(nodes)

    def listed(self, min_counts: Array, max_size: int, *, every: bool = True) -> pa.Table:
        """(root, codes, count), by size: `every` itemset, or only each node's largest."""
        item, root, size, parent, implied, count = map(np.concatenate, self._columns.values())
        ids = np.flatnonzero(count >= min_counts[root])
        # Take each perfect extension in turn: an itemset goes on without it, and a new one with it.
        sources, sizes, parents, items = [np.arange(len(item))], [size], [parent], [item]
        source, size, link, total = ids, size[ids], implied[ids], len(item)
        chosen = [ids]
        while (going := np.flatnonzero((link >= 0) & (size < max_size))).size:
            if not every:
                chosen[-1] = np.delete(ids, going)
            ids, source, size, link = ids[going], source[going], size[going], link[going]
            added = np.arange(total, total := total + len(ids))
            for parts, part in zip(
                (chosen, sources, sizes, parents, items),
                (added, source, size + 1, ids, item[link]),
                strict=True,
            ):
                parts.append(part)
            if every:
                ids, size = np.concatenate([ids, added]), np.concatenate([size, size + 1])
                source, link = np.tile(source, 2), np.tile(implied[link], 2)
            else:
                ids, size, link = added, size + 1, implied[link]
        ids, source, size, parent, item = map(
            np.concatenate, (chosen, sources, sizes, parents, items)
        )
        ids = ids[np.argsort(size[ids], kind="stable")]
        codes = _paths(ids, size[ids], parent, item)
        return pa.table({"root": root[source[ids]], "codes": codes, "count": count[source[ids]]})


def multiplicity(nodes: Array, max_size: int, min_size: int = 1) -> Array:
    """How many itemsets each of a level's nodes stands for, as floats that stop at 2^100."""
    size = int(nodes["size"].max(initial=0))
    fewest = max(min_size - size, 0)
    most = min(max_size - size, fewest + 100)
    optional, which = np.unique(nodes["optional"], return_inverse=True)
    ways = [sum(comb(n, k) for k in range(fewest, min(n, most) + 1)) for n in optional.tolist()]
    return np.array([min(way, 2**100) for way in ways], np.float64)[which]


def _paths(ids: Array, sizes: Array, parent: Array, item: Array) -> pa.ChunkedArray:
    """The sorted items on the way up from each of `ids`, whose sizes rise."""
    chunks = []
    for size, first, many in zip(
        *np.unique(sizes, return_index=True, return_counts=True), strict=True
    ):
        node = ids[first : first + many]
        path = np.empty((many, size), np.int32)
        for column in range(size):
            path[:, column] = item.take(node)
            node = parent.take(node)
        path.sort()
        chunks.append(nested(np.full(many, size), path.ravel()))
    return pa.chunked_array(chunks, pa.list_(pa.int32()))
