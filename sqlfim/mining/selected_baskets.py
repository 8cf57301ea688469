"""The baskets that a question is about: all of them as roots, or samples of them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import pyarrow as pa

from sqlfim.mining.chosen_baskets import ChosenBaskets
from sqlfim.mining.selected_items import SelectedItems
from sqlfim.packing import Array
from sqlfim.parameters import Question
from sqlfim.store import pool
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


class SelectedBaskets(SelectedItems):
    """A dataset's baskets after `--where`, in the segments of `--by`."""

    def __init__(self, store: Store, dataset: Dataset, question: Question) -> None:
        super().__init__(store, dataset, question)
        #: Copies of the baskets, by the roots that they hold and whether they have values.
        self._copies: dict[tuple[bytes, bool], Sql] = {}

    @cached_property
    def choice(self) -> ChosenBaskets | None:
        """None when the baskets are all of the dataset's, as one root."""
        if self.question.where or self.question.by:
            return ChosenBaskets.make(self.store, self.dataset, self.question, self._scratch)
        return None

    @property
    def fingerprint(self) -> str | None:
        return self.choice.fingerprint if self.choice else None

    @property
    def roots(self) -> pa.Table:
        """(root, segment, baskets), with a single row when there is no `--by`."""
        whole = pa.table({"segment": pa.nulls(1, pa.string()), "baskets": [self.dataset.baskets]})
        roots = self.choice.groups.select(whole.column_names) if self.choice else whole
        return roots.add_column(0, "root", [np.arange(len(roots), dtype=np.int32)])

    @property
    def totals(self) -> Array:
        """The baskets of each root."""
        return np.asarray(self.roots["baskets"])

    @property
    def baskets(self) -> int:
        return int(self.totals.sum())

    @property
    def too_small(self) -> Array:
        """Whether `--min-baskets` leaves each root out."""
        return self.totals < (self.question.min_baskets or 0)

    @property
    def has_values(self) -> bool:
        """Whether there are values, and they are wanted."""
        return self.dataset.has_values and not self.question.no_value

    def as_loaded(self) -> Sql:
        """All of the selected baskets, as (root, head, tail, worth) in the dataset's own codes."""
        rows = self._packed(self.dataset.rows)
        if not self.choice:
            return step("selection/all_rooted", rows=rows)
        return step("selection/rooted", rows=rows, positions=self.choice.positions(~self.too_small))

    @contextmanager
    def rooted(self) -> Iterator[Sql]:
        """The same, in the codes of `items`."""
        if not (self.choice or self.levels):
            yield self.as_loaded()
            return
        # The miner reads its baskets several times, so they are joined and recoded once.
        key = self.too_small.tobytes(), self.has_values
        if key not in self._copies:
            table = self.store.scratch(self.at_level(self.as_loaded()))
            self._copies[key] = self._scratch.enter_context(table)
        yield self._copies[key]

    def draw(self, rate: float, seed: int) -> Sql:
        """Each selected basket with chance `rate`, as (position, head, tail, worth)."""
        rows, sample = self._packed(self.dataset.rows), pool.bernoulli(rate, seed)
        if not self.choice:
            return self.at_level(step("selection/draw", rows=rows, sample=sample))
        drawn = step("selection/draw_positions", positions=self.choice.positions(), sample=sample)
        return self.at_level(step("selection/among", rows=rows, positions=drawn))

    def pooled(self, low: float, high: float) -> Sql:
        """The selected baskets in a range of the pool's tickets, as `draw` with a `ticket`."""
        pool_rows = self._packed(self.dataset.pool_rows)
        rows = step("selection/pooled", pool=pool_rows, low=low, high=high)
        if self.choice:
            rows = step("selection/among", rows=rows, positions=self.choice.positions())
        return self.at_level(rows)

    def _packed(self, rows: Sql) -> Sql:
        worth = Sql("worth" if self.has_values else "NULL::DOUBLE[]")
        return step("selection/packed", rows=rows, worth=worth)
