"""The kernel for few rows, all in SQL: it masks each prefix's heads, and merges the equal ones.

Under a prefix with n extensions there are at most 2^n distinct heads, so the deep levels cost
almost nothing, however many baskets there are.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import slices, sum_before, sum_by
from sqlfim.mining.index import Index, pair_keys
from sqlfim.mining.kernel import Kernel, Rows
from sqlfim.mining.levels import Extensions, Level
from sqlfim.packing import HEAD_BITS, Ints, bits
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


@dataclass(frozen=True)
class HeadRows(Rows):
    """A table of (prefix, head, weight), where a row stands for `weight` baskets."""

    table: Sql
    #: By prefix: the most rows that hold any one of its slots.
    holders: Ints


class HeadKernel(Kernel):
    """Extends a level whose slots are all in the head."""

    def __init__(self, store: Store, rows: HeadRows, level: Level, rows_per_slice: int) -> None:
        self.store, self.rows, self.level, self.rows_per_slice = store, rows, level, rows_per_slice
        #: For each itemset, the bits that may extend it.
        self._earlier = sum_before(bits(level.slot), level.prefix)
        self._by_slot = Index(pair_keys(level.prefix, level.slot))

    def slices(self) -> list[Ints]:
        level, places = self.level, np.flatnonzero(self._earlier)
        own_rows = np.minimum(level.count, self.rows.holders.take(level.prefix))
        own_rows = np.minimum(own_rows, 2.0**level.rank).astype(np.int64)
        return [places[part] for part in slices(own_rows[places], self.rows_per_slice)]

    @contextmanager
    def count(self, places: Ints, cutoff: int) -> Iterator[tuple[Extensions, Rows]]:
        level, earlier = self.level, self._earlier[places]
        parent = level.prefix[places].astype(np.int32)
        children = {
            "parent": parent,
            "child": np.arange(len(places), dtype=np.int32),
            "bit": bits(level.slot[places]),
            "earlier": earlier,
        }
        projected = step("mining/project_heads", heads=self.rows.table, children=pa.table(children))
        with self.store.scratch(projected) as table:
            counted = count_heads(self.store, table, int(np.bitwise_or.reduce(earlier)), cutoff)
            child, slot, count, rows = (column.to_numpy() for column in counted.columns)
            sibling = self._by_slot.find(pair_keys(parent.take(child), slot))
            holders = np.zeros(len(places), np.int64)
            np.maximum.at(holders, child, rows)
            extensions = level.extensions(child, sibling, count)
            yield extensions, HeadRows(level.count[places], table, holders)

    def count_with_all_earlier(self, cutoff: int) -> Ints:
        level, places = self.level, np.flatnonzero(self._earlier)
        masks = {
            "prefix": level.prefix[places].astype(np.int32),
            "place": places,
            "mask": self._earlier[places] | bits(level.slot[places]),
        }
        counted = self.store.arrow(
            step("mining/count_masks", heads=self.rows.table, masks=pa.table(masks), cutoff=cutoff)
        )
        return sum_by(counted["count"].to_numpy(), counted["place"].to_numpy(), len(level))


def count_heads(store: Store, heads: Sql, used: int, cutoff: int) -> pa.Table:
    """(prefix, slot, count, rows) for weighted heads, which have only the `used` bits."""
    shifts = [shift for shift in range(0, HEAD_BITS, 8) if (used >> shift) & 0xFF]
    return store.arrow(step("mining/count_heads", heads=heads, shifts=shifts, cutoff=cutoff))


def rows_by_prefix(store: Store, rows: Sql, prefixes: int) -> Ints:
    """How many rows each of the first so many prefixes has."""
    counted = store.arrow(step("mining/count_rows", rows=rows))
    prefix, count = (column.to_numpy() for column in counted.columns)
    return sum_by(count[prefix < prefixes], prefix[prefix < prefixes], prefixes)


def merged_heads(rows: Sql, level: Level) -> Sql:
    """The heads of plain rows, cut down to the slots of a level, and merged."""
    prefixes, which = np.unique(level.prefix.astype(np.int32), return_inverse=True)
    masks = pa.table({"prefix": prefixes, "mask": sum_by(bits(level.slot), which, len(prefixes))})
    return step("mining/merge_masked_heads", rows=rows, masks=masks)
