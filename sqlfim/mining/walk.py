"""FP-growth in SQL: count every extension of a level's prefixes, keep some, project, and repeat.

A prefix's baskets are rows (prefix, head, tail), in which each possible extension has a slot: a bit
of the head, or a code in the tail. A `Search` decides which extensions to keep.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import NODE, Index, slices, slot_keys, sum_before, sum_by
from sqlfim.mining.recoding import Recoding
from sqlfim.mining.search import Search
from sqlfim.packing import HEAD_BITS, Array, bits
from sqlfim.store.steps import Sql, compose, joined, number, step
from sqlfim.store.store import Store

#: What one slice of a level may hold at once, memory permitting.
ROWS_PER_SLICE = 1_500_000
PAIRS_PER_SLICE = 8_000_000
#: DuckDB counts in an array when the keys have a known range. This range makes it hash instead.
_HASHED = 2**62
_ONE = Sql("1")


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
        sizes = walk.fetch(step("mining/count_rows", rows=holding))
        walk.from_roots(holding, sum_by(sizes["count"], sizes["prefix"], len(totals)))


class _Walk:
    def __init__(self, store: Store, search: Search) -> None:
        self.store = store
        self.search = search
        self.rows_per_slice = min(ROWS_PER_SLICE, store.memory_per_thread // 200)
        self.pairs_per_slice = min(PAIRS_PER_SLICE, store.memory_per_thread // 50)

    def from_roots(self, rows: Sql, totals: Array, item_counts: Array | None = None) -> None:
        if item_counts is None:
            heads = self._count_heads(step("mining/merge_all_heads", rows=rows), 2**64 - 1)
            tails = self.fetch(step("mining/count_tail_items", rows=rows, floor=self.search.floor))
            items = np.concatenate([heads, tails])
        else:
            items = np.zeros(len(item_counts), NODE)
            items["slot"], items["count"] = np.arange(len(items)), item_counts
        items["item"] = items["slot"]
        scope = self.search.scope
        items = items[~np.isin(items["item"], scope.included + scope.excluded)]
        self.descend(rows, self.search.grow(self.search.start(totals), items))

    def descend(self, rows: Sql, level: Array) -> None:
        """Extend a level whose prefixes' baskets are `rows`, unmerged and with tails."""
        heads = level[level["slot"] < HEAD_BITS]
        self._descend_heads(heads, _merged(rows, heads))
        level = self.search.alive(level)
        tails = level[level["slot"] >= HEAD_BITS]
        pairs = np.minimum(tails["slot"], 16 * tails["count"] + HEAD_BITS)
        for part in slices(pairs, self.pairs_per_slice):
            self._extend_tails(rows, level, self.search.alive(tails[part]))

    def _descend_heads(self, level: Array, *merged: Sql) -> None:
        """Extend a level that lies wholly in the heads, which the queries give."""
        if not _branches(level).any():
            return
        with self.store.scratch(
            replace(joined(" UNION ALL ", merged), step=merged[0].step)
        ) as heads:
            sizes = self._count_heads(heads, _union(level), floor=1)
            level["rows"] = 0
            level["rows"][_find(level, sizes["prefix"], sizes["slot"])] = sizes["rows"]
            self._extend_heads(heads, level)

    def _extend_heads(self, heads: Sql, level: Array) -> None:
        """The level loop. Each itemset is extended only by its more frequent siblings."""
        own = bits(level["slot"])
        rest = sum_before(own, level["prefix"])
        extensible = np.flatnonzero(rest)
        for part in slices(level["rows"][extensible], self.rows_per_slice):
            chosen = extensible[part]
            prefixes = level[chosen]
            if not len(self.search.alive(prefixes)):
                continue
            children = _table(prefixes, bit=own[chosen], rest=rest[chosen])
            with self.store.scratch(step("mining/project", heads=heads, children=children)) as rows:
                found = self._count_heads(rows, int(np.bitwise_or.reduce(rest[chosen])))
                self._extend_heads(rows, self._grow(level, prefixes, found))

    def _extend_tails(self, rows: Sql, level: Array, prefixes: Array) -> None:
        """Extend itemsets that end in the tail: by the whole head, and the tail before them."""
        if not len(prefixes):
            return
        used = _union(level)
        entries = _entries(rows, prefixes)
        with self.store.scratch(step("mining/tail_heads", entries=entries, used=used)) as heads:
            pairs = self._count_pairs(_trimmed(rows, prefixes), prefixes)
            below = self._grow(
                level, prefixes, np.concatenate([self._count_heads(heads, used), pairs])
            )
            below = below[_branches(below)]
            # Prefixes with no extension in the tail have their rows already.
            tailed = np.isin(below["prefix"], below["prefix"][below["slot"] >= HEAD_BITS])
            wide = np.bincount(below["prefix"])[below["prefix"]] > HEAD_BITS
            with self._projected(rows, prefixes, below[tailed & ~wide]) as (projected, recoded):
                self._descend_heads(
                    np.concatenate([below[~tailed], recoded]),
                    _merged(heads, below[~tailed], Sql("weight")),
                    _merged(projected, recoded),
                )
        if wide.any():
            with (
                self._projected(rows, prefixes, below[wide]) as (projected, recoded),
                self.store.scratch(projected) as table,
            ):
                self.descend(table, recoded)

    @contextmanager
    def _projected(self, rows: Sql, prefixes: Array, level: Array) -> Iterator[tuple[Sql, Array]]:
        """The rows of a level's prefixes, which end in the tail, and the level in new slots."""
        recoding = Recoding(prefixes, level)
        rows = _trimmed(rows, prefixes[level["prefix"]])
        with self.store.function(recoding.project, *recoding.types) as project:
            yield step("mining/project_tails", rows=rows, project=project), recoding.level

    def _count_heads(self, heads: Sql, used: int, floor: int | None = None) -> Array:
        shifts = [shift for shift in range(0, HEAD_BITS, 8) if used >> shift & 255]
        floor = floor or self.search.floor
        return self.fetch(step("mining/count_heads", heads=heads, shifts=shifts, floor=floor))

    def _count_pairs(self, rows: Sql, prefixes: Array) -> Array:
        """Each (prefix, earlier tail slot) has a cell of its own, in one triangular range."""
        widths = prefixes["slot"].astype(np.int64) - HEAD_BITS
        cells = int(widths.sum())
        if not cells:
            return np.zeros(0, NODE)
        first = np.cumsum(widths) - widths
        base = (first - HEAD_BITS).astype(np.int32 if cells < 2**31 else np.int64)
        worth_an_array = min(4 * prefixes["count"].sum(), 1.1 * self.pairs_per_slice)
        counted = self.store.arrow(
            step(
                "mining/count_pairs",
                entries=_entries(rows, prefixes, base=base),
                cells=number(cells if cells < worth_an_array else _HASHED),
                floor=self.search.floor,
            )
        )
        cell = counted["cell"].to_numpy()
        found = np.zeros(len(cell), NODE)
        found["prefix"] = np.searchsorted(first, cell, "right") - 1
        found["slot"] = cell - base[found["prefix"]]
        found["count"] = counted["count"].to_numpy()
        return found

    def _grow(self, level: Array, prefixes: Array, found: Array) -> Array:
        """An extension's item is that of the sibling, in `level`, whose slot it has."""
        sibling = _find(level, prefixes["prefix"][found["prefix"]], found["slot"])
        found["item"] = level["item"][sibling]
        return self.search.grow(prefixes, found[sibling >= 0])

    def fetch(self, query: Sql) -> Array:
        counted = self.store.arrow(query)
        found = np.zeros(len(counted), NODE)
        for name in counted.column_names:
            found[name] = counted[name].to_numpy()
        return found


def _find(level: Array, prefixes: Array, slots: Array) -> Array:
    return Index(slot_keys(level["prefix"], level["slot"])).find(slot_keys(prefixes, slots))


def _union(level: Array) -> int:
    """The head bits that a level uses."""
    return int(np.bitwise_or.reduce(bits(level["slot"])))


def _branches(level: Array) -> Array:
    """Which itemsets have a sibling. The others lead no further."""
    branches: Array = np.bincount(level["prefix"])[level["prefix"]] > 1
    return branches


def _merged(rows: Sql, level: Array, weight: Sql = _ONE) -> Sql:
    prefixes, which = np.unique(level["prefix"], return_inverse=True)
    masks = pa.table(
        {"prefix": prefixes, "mask": sum_by(bits(level["slot"]), which, len(prefixes))}
    )
    return step("mining/merge_heads", rows=rows, masks=masks, weight=weight)


def _trimmed(rows: Sql, prefixes: Array) -> Sql:
    last = int(prefixes["slot"].max(initial=0))
    return step("mining/trim_tails", rows=rows, last=last, wanted=len(prefixes) > 0)


def _table(prefixes: Array, **columns: Array) -> pa.Table:
    """Itemsets as the SQL steps see them: numbered as the next level's prefixes."""
    child = np.arange(len(prefixes), dtype=np.int32)
    return pa.table({"prefix": prefixes["prefix"], "child": child, **columns})


def _entries(rows: Sql, prefixes: Array, **columns: Array) -> Sql:
    """Each row once for every one of `prefixes` that its tail holds."""
    width = int(prefixes["slot"].max()) + 1
    place = prefixes["prefix"].astype(np.int64) * width + prefixes["slot"]
    children = _table(prefixes, place=place, **columns)
    return step("mining/tail_entries", rows=rows, children=children, width=width)
