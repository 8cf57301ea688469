"""FP-growth in SQL: count every extension of a level's prefixes, keep some, project, and repeat.

A prefix's baskets are rows (prefix, head, tail), in which each possible extension has a slot: a bit
of the head, or a code in the tail. A `Search` decides which extensions to keep. The rows decide how
those are counted: by `Pairs` while there are tails, by `Bitmaps` while a prefix has many heads, and
by projecting the heads once they are few.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sqlfim.mining.bitmaps import Bitmaps
from sqlfim.mining.levels import Index, nodes, siblings, slices, slot_keys, sum_before, sum_by
from sqlfim.mining.pairs import Pairs
from sqlfim.mining.search import Search
from sqlfim.packing import HEAD_BITS, Array, bits
from sqlfim.store.steps import Sql, compose, joined, number, step
from sqlfim.store.store import Store

#: What one slice of a level may hold at once, memory permitting.
ROWS_PER_SLICE = 1_500_000
PAIRS_PER_SLICE = 8_000_000
#: Heads with more bits than this, on average, are quicker to merge than to take apart into pairs.
SPARSE_HEAD = 6
#: Bitmaps repay their making from this many distinct heads: in all, and for the average prefix.
BITMAP_ROWS, BITMAP_ROWS_PER_PREFIX = 20_000, 400
#: A bitmap costs the same for every candidate, however deep. So a prefix with more extensions than
#: this, which may lead to very many, gets merged rows of its own.
BITMAP_EXTENSIONS = 18


def explore(
    store: Store, search: Search, baskets: Sql, totals: Array, item_counts: Array | None = None
) -> None:
    """Carry out a search on baskets (root, head, tail), of which each root has `totals`."""
    walk = _Walk(store, search)
    rows = step("mining/roots", baskets=baskets)
    if not search.scope.included:
        walk.from_roots(rows, totals, item_counts)
        return
    codes = np.array(search.scope.included)
    tests = [compose("$code IN tail", code=number(code)) for code in codes[codes >= HEAD_BITS]]
    head, in_tail = int(bits(codes).sum()), joined(" AND ", [Sql("true"), *tests])
    with store.scratch(step("mining/holding", rows=rows, head=head, in_tail=in_tail)) as holding:
        walk.from_roots(holding, walk.count_rows(holding, len(totals)))


class _Walk:
    def __init__(self, store: Store, search: Search) -> None:
        self.store = store
        self.search = search
        self.rows_per_slice = min(ROWS_PER_SLICE, store.memory_per_thread // 200)
        self.pairs_per_slice = min(PAIRS_PER_SLICE, store.memory_per_thread // 50)
        self.most_bitmap_rows = store.memory_per_thread // 50

    def from_roots(self, rows: Sql, totals: Array, item_counts: Array | None = None) -> None:
        if item_counts is None:
            heads = self._count_heads(step("mining/merge_all_heads", rows=rows), 2**64 - 1)
            tails = self._fetch(step("mining/count_tail_items", rows=rows, floor=self.search.floor))
            items = np.concatenate([heads, tails])
        else:
            items = nodes(slot=np.arange(len(item_counts)), count=item_counts)
        items["item"] = items["slot"]
        scope = self.search.scope
        items = items.compress(~np.isin(items["item"], scope.included + scope.excluded))
        self._descend(rows, self.search.grow(self.search.start(totals), items), totals.sum())

    def count_rows(self, rows: Sql, prefixes: int) -> Array:
        sizes = self._fetch(step("mining/count_rows", rows=rows))
        return sum_by(sizes["count"], sizes["prefix"], prefixes)

    def _descend(self, rows: Sql, level: Array, baskets: int) -> None:
        """Extend a level whose prefixes have `baskets` rows in all, unmerged and with tails."""
        in_head = level["slot"] < HEAD_BITS
        heads, paired = level[in_head], level
        dense = heads["count"].sum() > SPARSE_HEAD * baskets
        # Top-k takes the heads first in any case, since they raise its threshold.
        if dense or in_head.all() or self.search.scope.top_k:
            self._descend_heads(heads, _merged(rows, heads))
            paired = level[~in_head]
        if not len(paired := self.search.alive(paired)):
            return
        pairs = Pairs(self.store, rows, self.search.alive(level), paired, self.pairs_per_slice)
        for part in pairs.slices(paired):
            self._extend_by_pairs(pairs, self.search.alive(paired[part]))

    def _extend_by_pairs(self, pairs: Pairs, prefixes: Array) -> None:
        """Extend itemsets by their siblings in earlier slots, and go on in slots of their own."""
        level = self.search.grow(prefixes, pairs.count(prefixes, self.search.floor))
        many = siblings(level)
        if len(narrow := level[(many > 1) & (many <= HEAD_BITS)]):
            with pairs.project(prefixes, narrow) as rows:
                self._descend_heads(_reslotted(narrow), step("mining/merge_all_heads", rows=rows))
        if len(wide := level[many > HEAD_BITS]):
            baskets = prefixes["count"][np.unique(wide["prefix"])].sum()
            with (
                pairs.project(prefixes, wide) as rows,
                self.store.scratch(step("mining/rows", rows=rows)) as table,
            ):
                self._descend(table, _reslotted(wide), baskets)

    def _descend_heads(self, level: Array, merged: Sql) -> None:
        """Extend a level that lies wholly in the heads, which the query gives with weights."""
        if not (siblings(level) > 1).any():
            return
        with self.store.scratch(merged) as heads:
            rows = self.count_rows(heads, level["prefix"].max() + 1)
            level["rows"] = np.minimum(level["count"], rows[level["prefix"]])
            level = level[level["rows"] > 0]
            least = max(BITMAP_ROWS, BITMAP_ROWS_PER_PREFIX * np.count_nonzero(rows))
            if least <= rows.sum() <= self.most_bitmap_rows:
                level["origin"], level["path"] = level["prefix"], bits(level["slot"])
                self._extend_by_bitmaps(heads, Bitmaps(self.store, heads, _union(level)), level)
            else:
                self._extend_by_projection(heads, level)

    def _extend_by_bitmaps(self, heads: Sql, bitmaps: Bitmaps, level: Array) -> None:
        for prefixes, rest in self._slices(level, siblings(level)):
            below = self._grow(level, prefixes, bitmaps.count(prefixes, rest, self.search.floor))
            wide = siblings(below) > BITMAP_EXTENSIONS
            # Extensions only get fewer, so these prefixes are still those of the heads' own level.
            kept = sum_by(bits(below["slot"][wide]), below["prefix"][wide], len(prefixes))
            self._descend_heads(below[wide], _projected(heads, prefixes, kept))
            below = below[~wide]
            below["origin"] = prefixes["origin"][below["prefix"]]
            below["path"] = prefixes["path"][below["prefix"]] | bits(below["slot"])
            self._extend_by_bitmaps(heads, bitmaps, below)

    def _extend_by_projection(self, heads: Sql, level: Array) -> None:
        for prefixes, rest in self._slices(level, level["rows"]):
            with self.store.scratch(_projected(heads, prefixes, rest)) as rows:
                found = self._count_heads(rows, int(np.bitwise_or.reduce(rest)))
                self._extend_by_projection(rows, self._grow(level, prefixes, found))

    def _slices(self, level: Array, costs: Array) -> Iterator[tuple[Array, Array]]:
        """Some itemsets at a time, each with the bits that may extend it: its earlier siblings."""
        rest = sum_before(bits(level["slot"]), level["prefix"])
        extensible = np.flatnonzero(rest)
        for part in slices(costs[extensible], self.rows_per_slice):
            if len(self.search.alive(prefixes := level.take(extensible[part]))):
                yield prefixes, rest[extensible[part]]

    def _count_heads(self, heads: Sql, used: int) -> Array:
        shifts = [shift for shift in range(0, HEAD_BITS, 8) if used >> shift & 255]
        floor = self.search.floor
        return self._fetch(step("mining/count_heads", heads=heads, shifts=shifts, floor=floor))

    def _grow(self, level: Array, prefixes: Array, found: Array) -> Array:
        """An extension's item is that of the sibling, in `level`, whose slot it has."""
        slots = Index(slot_keys(level["prefix"], level["slot"]))
        sibling = slots.find(slot_keys(prefixes["prefix"][found["prefix"]], found["slot"]))
        found["item"] = level["item"][sibling]
        return self.search.grow(prefixes, found.compress(sibling >= 0))

    def _fetch(self, query: Sql) -> Array:
        counted = self.store.arrow(query)
        return nodes(**{name: counted[name].to_numpy() for name in counted.column_names})


def _union(level: Array) -> int:
    """The head bits that a level uses."""
    return int(np.bitwise_or.reduce(bits(level["slot"])))


def _reslotted(level: Array) -> Array:
    """The level as `Pairs.project` lays it out: each prefix's extensions take the slots from 0."""
    level = level.copy()
    level["slot"] = sum_before(np.ones(len(level), np.int32), level["prefix"])
    return level


def _merged(rows: Sql, level: Array) -> Sql:
    prefixes, which = np.unique(level["prefix"], return_inverse=True)
    masks = sum_by(bits(level["slot"]), which, len(prefixes))
    return step(
        "mining/merge_heads", rows=rows, masks=pa.table({"prefix": prefixes, "mask": masks})
    )


def _projected(heads: Sql, prefixes: Array, rest: Array) -> Sql:
    """The heads of `prefixes`, which are numbered in turn, cut down to their `rest`."""
    child = np.flatnonzero(rest).astype(np.int32)
    prefix, bit = prefixes["prefix"][child], bits(prefixes["slot"][child])
    children = pa.table({"prefix": prefix, "child": child, "bit": bit, "rest": rest[child]})
    return step("mining/project", heads=heads, children=children)
