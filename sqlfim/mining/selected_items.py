"""The items that a question is about: the dataset's own, or those of the levels of `--level`."""

from contextlib import ExitStack
from functools import cached_property
from typing import Self

import pyarrow as pa

from sqlfim.errors import NotFoundError
from sqlfim.mining import hierarchy
from sqlfim.mining.catalogue import Catalogue
from sqlfim.parameters import ITEM_LEVEL, Question
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


class SelectedItems:
    """The first layer of a `Selection`. It owns scratch tables, so use it in a `with` block."""

    def __init__(self, store: Store, dataset: Dataset, question: Question) -> None:
        self.store, self.dataset, self.question = store, dataset, question
        self._scratch = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._scratch.close()

    @cached_property
    def levels(self) -> tuple[str, ...]:
        """The question's levels as the dataset spells them, or none for the items alone."""
        typed = self.question.level
        levels = hierarchy.levels_meant(self.store, self.dataset, typed) if typed else ()
        return () if levels == (ITEM_LEVEL,) else levels

    @cached_property
    def items(self) -> pa.Table:
        """(code, label, count), by code. With levels, see `Hierarchy.items`."""
        if self._hierarchy:
            return self._hierarchy.items
        return self.store.arrow(self.dataset.item_rows)

    @cached_property
    def catalogue(self) -> Catalogue:
        """The same items, for looking up a few. A category may be typed without its level."""
        dataset, names = self.dataset, self.dataset.name_rows
        if self.has_item_counts:
            size = self.store.value(step("store/count", rows=dataset.item_rows))
            return Catalogue(self.store, dataset.item_rows, size, names, dataset.folds_case)
        if self.levels:
            names = step("selection/level_names", names=names, items=self.items)
        return Catalogue(self.store, self.items, len(self.items), names, dataset.folds_case)

    @property
    def has_item_counts(self) -> bool:
        """Whether the file holds these very items, with their counts in the whole dataset."""
        return not (self.levels or self.dataset.link)

    @property
    def item_count(self) -> int:
        return len(self.items) if self.levels else self.dataset.items

    @property
    def longest_basket(self) -> int:
        """No basket is longer. An item stands for at most one at each level."""
        return min(self.dataset.longest_basket * max(len(self.levels), 1), self.item_count)

    @cached_property
    def names(self) -> pa.Table:
        """(label, name), for the items that have names."""
        return self.store.arrow(self.dataset.name_rows)

    def at_level(self, rows: Sql) -> Sql:
        """Any of the dataset's baskets, with their (head, tail, worth) in the codes of `items`."""
        if not self._hierarchy:
            return rows
        return step("selection/recoded", rows=rows, recode=self._recode)

    def labelled(self, itemsets: pa.Table) -> pa.Table:
        """(root, codes, count) as (root, count, items)."""
        items = self.catalogue.labelled(itemsets["codes"])
        return itemsets.select(["root", "count"]).append_column("items", items)

    def codes_of(self, typed: tuple[str, ...]) -> tuple[int, ...]:
        """The items that a user means by `--include` or `--exclude`."""
        try:
            return self.catalogue.codes(typed)
        except NotFoundError as error:
            if not self.levels or ITEM_LEVEL in self.levels:
                raise
            raise NotFoundError(
                f"--include and --exclude take only categories of {' or '.join(self.levels)} here, "
                f"unless you add --level item. Among those: {error}"
            ) from error

    def labels_of(self, codes: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(self.catalogue.labels(codes).to_pylist()) if codes else ()

    @cached_property
    def _hierarchy(self) -> hierarchy.Hierarchy | None:
        return hierarchy.Hierarchy(self.store, self.dataset, self.levels) if self.levels else None

    @cached_property
    def _recode(self) -> Sql:
        assert self._hierarchy
        function = self.store.function(self._hierarchy.recode, hierarchy.TAKES, hierarchy.GIVES)
        return self._scratch.enter_context(function)
