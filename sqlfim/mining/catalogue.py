"""Looks items up. There may be millions, so only those that a job needs are fetched."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.mining.labels import labelled
from sqlfim.packing import Ints
from sqlfim.store.items import resolve_among
from sqlfim.store.steps import Sql, number, step
from sqlfim.store.store import Store


@dataclass(frozen=True)
class Catalogue:
    """Some items, and what they are called."""

    store: Store
    #: (code, label, count), and how many rows that has.
    items: Sql | pa.Table
    size: int
    #: The other texts by which items may be typed, as (label, name).
    names: Sql
    fold_case: bool

    def codes(self, typed: tuple[str, ...]) -> tuple[int, ...]:
        """The items that a user means."""
        if not typed:
            return ()
        known = step("selection/spellings", items=self.items, names=self.names)
        labels = resolve_among(self.store, known, typed, self.fold_case)
        wanted = pa.table({"label": labels})
        found = dict(self.store.rows(step("selection/codes", items=self.items, wanted=wanted)))
        return tuple(found[label] for label in labels)

    def labels(self, codes: tuple[int, ...] | pa.Array) -> pa.ChunkedArray:
        """The label of each code."""
        wanted = pa.table({"code": pa.array(codes, pa.int32())})
        found = self.store.arrow(step("selection/labels", items=self.items, wanted=wanted))
        return found["label"].take(pc.index_in(wanted["code"], found["code"]))

    def labelled(self, itemsets: pa.ChunkedArray) -> pa.ChunkedArray:
        """Lists of codes as sorted lists of labels."""
        if len(itemsets) < self.size:
            used = pc.unique(pc.list_flatten(itemsets))
        else:  # fetching them all is quicker than finding out which are used
            used = pa.array(np.arange(self.size))
        every_code = np.arange((pc.max(used).as_py() or 0) + 1)
        return labelled(itemsets, self.labels(used).take(pc.index_in(every_code, used)))

    def counts(self, least: int) -> Ints:
        """The stored counts by code, up to the last that reaches `least`. Lower ones are 0."""
        found = self.store.arrow(step("selection/item_counts", items=self.items, least=least))
        codes = found["code"].to_numpy()
        counts = np.zeros(codes.max(initial=0) + 1, np.int64)
        counts[codes] = found["count"].to_numpy()
        return counts

    def nth_count(self, n: int) -> int:
        """The stored count of the n-th most frequent item."""
        return int(self.store.value(step("selection/nth_count", items=self.items, n=number(n))))
