"""A run's itemsets, in the form that every analysis reads."""

from collections.abc import Iterable, Mapping
from functools import cached_property

from sqlfim.analysis.family import Family
from sqlfim.analysis.names import NO_NAMES
from sqlfim.analysis.recounting import recounted
from sqlfim.errors import ConflictError, ParameterError
from sqlfim.parameters import ITEM_LEVEL
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


class RunFamily(Family):
    """The itemsets of a finished run."""

    def __init__(self, store: Store, record: RunRecord) -> None:
        if record.status != "finished":
            raise ConflictError(record.why_unfinished)
        self.store, self.record, self.question = store, record, record.question
        self.only, self.included = self.question.only, self.question.include
        self.listing = self._step("analysis/run_listing")
        roots = store.arrow(self._step("analysis/run_roots", recounted=not record.has_subsets))
        self.roots = roots.drop_columns(["baskets", "skipped"])
        self.skipped = {
            root["root"]: f"The segment {root['segment'] or ''!r} was skipped. "
            + record.why_skipped(root["baskets"])
            for root in roots.filter(roots["skipped"]).to_pylist()
        }
        self.names = store.arrow(self._step("analysis/run_names"))
        # A recount is of all the baskets, even after a sampled run.
        self.tolerance = record.tolerance if record.has_subsets else 0.0

    def stored_counts(self) -> Sql:
        return self._step("analysis/run_counts")

    def counts(self) -> Sql:
        return self.stored_counts() if self.record.has_subsets else self._recounted

    def known_items(self) -> Sql:
        dataset = self._dataset
        return self._step(
            "analysis/run_known_items",
            has_subsets=self.record.has_subsets,
            names=self.names,
            items=dataset.named_items if dataset else NO_NAMES,
            categories=self._categories(),
        )

    def folds_case(self) -> bool:
        return bool(self._dataset and self._dataset.folds_case)

    def labels(self, items: Iterable[str]) -> tuple[str, ...]:
        labels, levels = super().labels(items), self.question.level
        if levels and ITEM_LEVEL not in levels:
            for label in labels:
                if not label.startswith(tuple(f"{level}=" for level in levels)):
                    raise ParameterError(
                        f"Run {self.record.run_id} holds only categories ({', '.join(levels)}), "
                        f"and {label!r} is an item. Mine with --level item too."
                    )
        return labels

    def categories(self) -> Sql | None:
        if not self.question.level:
            return None
        if not self._dataset or self._dataset.annotations != self.record.dataset_annotations:
            raise ConflictError(
                f"The categories of {self.record.dataset!r} have changed since run "
                f"{self.record.run_id}, so items cannot be placed in them. Mine it again."
            )
        return self._categories()

    def is_categorical(self) -> bool:
        # Categories are labelled like the values of a column, but a basket may hold several.
        recipe = self._dataset.recipe if self._dataset and not self.question.level else {}
        return bool(recipe.get("is_categorical"))

    def range_edges(self) -> Mapping[str, list[float]]:
        return self._dataset.recipe.get("edges", {}) if self._dataset else {}

    def why_no_values(self) -> str | None:
        if self.store.value(step("analysis/has_values", counts=self.stored_counts())):
            return None
        if self._dataset and self._dataset.link:
            return "A link reads none: load the table with --value, and mine that."
        if self.question.no_value:
            return f"Run {self.record.run_id} was mined with --no-value: mine without it."
        return f"Run {self.record.run_id} has none: load the data with --value, and mine it again."

    @property
    def _dataset(self) -> Dataset | None:
        """The run's dataset as it is now, unless it has been dropped or replaced."""
        return next(iter(Dataset.all(self.store, dataset_id=self.record.dataset_id)), None)

    def _categories(self) -> Sql:
        levels = list(self.question.level)
        return step("analysis/categories", dataset_id=self.record.dataset_id, levels=levels)

    @cached_property
    def _recounted(self) -> Sql:
        return recounted(self.store, self.record, self.stored_counts(), list(self.skipped))

    def _step(self, path: str, **arguments: object) -> Sql:
        return step(path, run_id=self.record.run_id, **arguments)
