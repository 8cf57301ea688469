"""A level of the search: itemsets of one size, each a prefix and one more item."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from sqlfim.packing import Array, flat, gather

#: One itemset of a level. A level is sorted by prefix; those of one prefix are siblings.
#: `take` and `compress` copy such records several times as fast as indexing does.
NODE = np.dtype(
    [
        ("prefix", np.int32),  # numbers its prefix, as the projected rows do
        ("slot", np.int32),  # where its item is in those rows: a head bit, or a tail code
        ("item", np.int32),
        ("root", np.int32),
        ("size", np.int32),
        ("id", np.int32),  # its place among all that the search has recorded
        ("parent", np.int32),  # the id of its prefix
        ("implied", np.int32),  # the id of the last perfect extension that it may add
        ("optional", np.int64),  # how many it may add
        ("count", np.int64),
        ("rows", np.int64),  # the projected rows that hold it
        ("key", np.uint64),  # a hash of its items, in any order
    ]
)


def nodes(**columns: Array) -> Array:
    """Itemsets of which only these columns are known yet."""
    made = np.zeros(len(columns["count"]), NODE)
    for name, column in columns.items():
        made[name] = column
    return made


def paired_with(level: Array, others: Array, prefix: Array, count: Array) -> Array:
    """Extensions that add the items of the `others` in a level, each in the slot that it has."""
    slot, item = level["slot"].take(others), level["item"].take(others)
    return nodes(prefix=prefix, slot=slot, item=item, count=count)


def siblings(level: Array) -> Array:
    """For each itemset, how many share its prefix. One that is alone leads no further."""
    many: Array = np.bincount(level["prefix"])[level["prefix"]]
    return many


def ranks(level: Array) -> Array:
    """For each itemset, how many of its siblings come before it."""
    return sum_before(np.ones(len(level), np.int64), level["prefix"])


def scatter(codes: Array) -> Array:
    """A hash of each code. An itemset's key is the sum of its items' hashes."""
    mixed: Array = codes.astype(np.uint64) + np.uint64(1)
    for _ in range(3):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed


def keys_of(itemsets: pa.Array | pa.ChunkedArray) -> Array:
    """The key of each list of codes."""
    lengths, codes = flat(itemsets)
    return sum_by(scatter(codes), np.repeat(np.arange(len(lengths)), lengths), len(lengths))


def extend(prefixes: Array, found: Array) -> Array:
    """The `found` extensions of `prefixes` as a level, with siblings by falling count."""
    level: Array = found.take(np.lexsort((found["slot"], -found["count"], found["prefix"])))
    level["root"] = prefixes["root"][level["prefix"]]
    level["parent"] = prefixes["id"][level["prefix"]]
    level["size"] = prefixes["size"][level["prefix"]] + 1
    return level


def sum_before(values: Array, groups: Array) -> Array:
    """For each value, the sum of the earlier ones in its group. Groups are consecutive."""
    before: Array = np.cumsum(values, dtype=values.dtype) - values
    starts = np.arange(len(groups))
    starts[1:][groups[1:] == groups[:-1]] = 0
    return before - before[np.maximum.accumulate(starts)]


def sum_by(values: Array, groups: Array, size: int) -> Array:
    """The sum of the values in each of `size` groups. For distinct bits, that is their union."""
    sums = np.zeros(size, values.dtype)
    np.add.at(sums, groups, values)
    return sums


def slices(costs: Array, budget: int) -> Iterator[slice]:
    """Consecutive slices whose costs each come to about `budget`."""
    part = (np.cumsum(costs) - costs) // budget
    edges = [*np.flatnonzero(np.diff(part, prepend=-1)), len(costs)]
    return map(slice, edges[:-1], edges[1:])


def slot_keys(prefixes: Array, slots: Array) -> Array:
    """One number for each pair, scattered enough in its low bits for an `Index`."""
    keys: Array = prefixes.astype(np.int64) * (2**31 + 40_503) + slots
    return keys


class Index:
    """Finds numbers among distinct keys: by their low bits, or by bisection where those collide.

    If all the numbers ever looked for lie under a small `limit`, their low bits are all there is.
    """

    MISSING, _SHARED, _CELLS = -1, -2, 2**24

    def __init__(self, keys: Array, limit: int | None = None) -> None:
        self._direct = limit is not None and limit <= self._CELLS
        wanted_cells = int(limit or 0) if self._direct else min(16 * len(keys), self._CELLS - 1)
        self._mask = (1 << wanted_cells.bit_length()) - 1
        self._keys, self._order = keys, np.argsort(keys)
        self._sorted = keys[self._order]
        cells, numbers = (keys & self._mask).astype(np.intp), np.arange(len(keys))
        self._table = np.full(self._mask + 1, self.MISSING, np.min_scalar_type(-len(keys) - 2))
        self._table[cells] = numbers
        self._table[cells[self._table[cells] != numbers]] = self._SHARED

    def mapping(self, values: Array, missing: int) -> Callable[[Array], Array]:
        """What gives the value of each key, in one step where it can."""
        if self._direct:
            table = np.full(len(self._table), missing, values.dtype)
            table[self._keys] = values
            return partial(gather, table)
        values = np.append(values, values.dtype.type(missing))
        return lambda wanted: values.take(self.find(wanted.ravel())).reshape(wanted.shape)

    def find(self, wanted: Array) -> Array:
        """Which key each of `wanted` is, or `MISSING`."""
        if self._direct:
            return self._table.take(wanted)
        found: Array = self._table.take((wanted & self._mask).astype(np.intp, copy=False))
        shared = np.flatnonzero(found == self._SHARED)
        found[shared] = self._order.take(self._sorted.searchsorted(wanted[shared]), mode="clip")
        hits = np.flatnonzero(found != self.MISSING)
        found[hits[self._keys.take(found.take(hits)) != wanted.take(hits)]] = self.MISSING
        return found
