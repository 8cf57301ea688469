"""FP-growth in SQL: count every extension of a level's prefixes, keep some, project, and repeat.

A prefix's baskets are rows (prefix, head, tail), in which each possible extension has a slot: a bit
of the head, or a code in the tail. A `Search` decides which extensions to keep. The rows decide how
those are counted: by `Pairs` where they are sparse, by `Bitmaps` where they are many and dense, and
by projecting the heads once they are few.
"""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from sqlfim.mining.bitmaps import Bitmaps, fit, quicker_than_pairs, worth_own_rows
from sqlfim.mining.levels import (
    Index,
    nodes,
    paired_with,
    ranks,
    siblings,
    slices,
    slot_keys,
    sum_before,
    sum_by,
)
from sqlfim.mining.pairs import Pairs
from sqlfim.mining.search import Search
from sqlfim.packing import HEAD_BITS, Array, bits, spans
from sqlfim.store.steps import Sql, compose, joined, number, step
from sqlfim.store.store import Store

#: What one slice of a level may hold at once, memory permitting.
ROWS_PER_SLICE = 1_500_000
PAIRS_PER_SLICE = 8_000_000
#: Heads with more bits than this, on average, are quicker to merge than to take apart into pairs.
SPARSE_HEAD = 6
#: Bitmaps repay their making from this many distinct heads: in all, and for the average prefix.
BITMAP_ROWS, BITMAP_ROWS_PER_PREFIX = 20_000, 400
#: Rows with tails are considered for bitmaps from this many entries on.
BITMAP_ENTRIES = 200_000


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
    if np.isin(codes, search.apart.partners(codes)).any():
        return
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

    def from_roots(self, rows: Sql, totals: Array, item_counts: Array | None = None) -> None:
        if item_counts is None:
            heads = self._count_heads(step("mining/merge_all_heads", rows=rows), 2**64 - 1)
            tails = self._fetch(step("mining/count_tail_items", rows=rows, floor=self.search.floor))
            items = np.concatenate([heads, tails])
        else:
            items = nodes(slot=np.arange(len(item_counts)), count=item_counts)
        items["item"] = items["slot"]
        scope = self.search.scope
        barred = [*scope.included, *scope.excluded, *self.search.apart.partners(scope.included)]
        items = items.compress(~np.isin(items["item"], barred))
        self._descend(rows, self.search.grow(self.search.start(totals), items), totals.sum())

    def count_rows(self, rows: Sql, prefixes: int) -> Array:
        """The rows of each of the first so many prefixes."""
        sizes = self._fetch(step("mining/count_rows", rows=rows))
        sizes = sizes[sizes["prefix"] < prefixes]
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
        if len(paired := self.search.alive(paired)):
            level = self.search.alive(level)
            level = level.take(np.lexsort((level["slot"], level["prefix"])))
            self._descend_pairs(rows, level, level["slot"] >= paired["slot"].min())

    def _descend_pairs(self, rows: Sql, level: Array, paired: Array) -> None:
        """Extend the `paired` itemsets of a level by their siblings in earlier slots."""
        dense = self._extend_dense_tails(rows, level, paired)
        if len(sparse := self.search.alive(level.compress(paired & ~dense))):
            tailed_only = bool(sparse["slot"].min() >= HEAD_BITS)
            pairs = Pairs(self.store, rows, level, tailed_only, self.pairs_per_slice)
            for part in pairs.slices(sparse):
                prefixes = self.search.alive(sparse[part])
                below = self.search.grow(prefixes, pairs.count(prefixes, self.search.floor))
                self._project_pairs(pairs, prefixes, below)

    def _extend_dense_tails(self, rows: Sql, level: Array, paired: Array) -> Array:
        """Extend those of the `paired` for which bitmaps are quicker, and say which they were."""
        if level["count"][paired].sum() >= BITMAP_ENTRIES:
            sizes = self.count_rows(rows, level["prefix"].max() + 1)
            large = sizes[level["prefix"]] >= BITMAP_ROWS_PER_PREFIX
            dense, slots = quicker_than_pairs(level, paired & large, sizes)
            owners = np.unique(level["prefix"][dense])
            if dense.any() and fit(self.store, sizes[owners], len(slots)):
                rows = step("mining/unmerged", rows=rows, prefixes=pa.table({"prefix": owners}))
                self._extend_by_bitmaps(Bitmaps(self.store, rows, slots, len(owners)), level, dense)
                return dense
        return np.zeros(len(level), bool)

    def _project_pairs(self, pairs: Pairs, prefixes: Array, level: Array) -> None:
        """Go on with the extensions of `prefixes`, in rows and slots of their own."""
        many = siblings(level)
        if len(narrow := level[(many > 1) & (many <= HEAD_BITS)]):
            with pairs.project(prefixes, narrow) as rows:
                self._descend_heads(_reslotted(narrow), step("mining/merge_all_heads", rows=rows))
        for baskets, wide in self._by_prefix(prefixes, level[many > HEAD_BITS]):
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
            if rows.sum() < least or not fit(self.store, rows, HEAD_BITS):
                self._extend_by_projection(heads, level)
                return
            bitmaps = Bitmaps(self.store, heads, level["slot"], len(rows))
        self._extend_by_bitmaps(bitmaps, level, True)

    def _extend_by_bitmaps(
        self, bitmaps: Bitmaps, level: Array, chosen: Array | bool, paths: Array | None = None
    ) -> None:
        """Extend the `chosen` by their earlier siblings. `paths` lead to the level's prefixes."""
        earlier = ranks(level)
        for at, prefixes in self._slices(level, earlier * chosen, earlier):
            above = prefixes["prefix"] if paths is None else paths[prefixes["prefix"]]
            own = np.column_stack([above, prefixes["slot"]])
            prefix = np.repeat(np.arange(len(at)), earlier[at])
            other = spans(at - earlier[at], earlier[at])
            which, counts = bitmaps.count(own, prefix, level["slot"][other], self.search.floor)
            below = self.search.grow(
                prefixes, paired_with(level, other[which], prefix[which], counts)
            )
            deep = worth_own_rows(prefixes, below, self.search.floor, self.search.max_size)
            for _, part in self._by_prefix(prefixes, below.compress(deep)):
                with bitmaps.project(own, part) as rows:
                    self._descend_heads(_reslotted(part), step("mining/merge_weighted", rows=rows))
            self._extend_by_bitmaps(bitmaps, below.compress(~deep), True, own)

    def _extend_by_projection(self, heads: Sql, level: Array) -> None:
        """An itemset's rows keep the bits that may extend it: those of its earlier siblings."""
        rests = sum_before(bits(level["slot"]), level["prefix"])
        for at, prefixes in self._slices(level, rests, level["rows"]):
            with self.store.scratch(_projected(heads, prefixes, rests[at])) as rows:
                found = self._count_heads(rows, int(np.bitwise_or.reduce(rests[at])))
                self._extend_by_projection(rows, self._grow(level, prefixes, found))

    def _slices(self, level: Array, wanted: Array, costs: Array) -> Iterator[tuple[Array, Array]]:
        """The `wanted` itemsets, some at a time, after their places in the level."""
        places = np.flatnonzero(wanted)
        for part in slices(costs[places], self.rows_per_slice):
            if len(self.search.alive(prefixes := level.take(places[part]))):
                yield places[part], prefixes

    def _by_prefix(self, prefixes: Array, level: Array) -> Iterator[tuple[int, Array]]:
        """A level, in parts whose prefixes can be given rows at once, after their baskets."""
        owners, starts = np.unique(level["prefix"], return_index=True)
        counts, edges = prefixes["count"][owners], np.append(starts, len(level))
        for part in slices(counts, 2 * self.rows_per_slice):
            if len(self.search.alive(extensions := level[edges[part.start] : edges[part.stop]])):
                yield counts[part].sum(), extensions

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


def _reslotted(level: Array) -> Array:
    """The level as `Pairs.project` lays it out: each prefix's extensions take the slots from 0."""
    level = level.copy()
    level["slot"] = ranks(level)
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
