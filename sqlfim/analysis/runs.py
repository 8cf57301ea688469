"""A run's itemsets, and the recount of the subsets that some runs do not keep."""

from contextlib import closing
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from sqlfim.analysis.family import Family
from sqlfim.analysis.names import NO_NAMES
from sqlfim.errors import ConflictError, LimitError
from sqlfim.mining.search import NEVER
from sqlfim.mining.selection import Selection
from sqlfim.parameters import Question
from sqlfim.runs.selecting import select
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


class RunFamily(Family):
    """The itemsets of a finished run."""

    def __init__(self, store: Store, record: RunRecord) -> None:
        if record.status != "finished":
            raise ConflictError(record.why_unfinished)
        self.store, self.record = store, record
        self.question = Question.of(**record.settings["question"])
        self.only, self.included = self.question.only, self.question.include
        self.tolerance = record.tolerance if record.has_subsets else 0.0
        self.folds_case = any(dataset.folds_case for dataset in self._datasets())
        self.listing = self._step("analysis/run_listing")
        self.roots = store.arrow(self._step("analysis/run_roots", recounted=not record.has_subsets))

    def stored_counts(self) -> Sql:
        return self._step("analysis/run_counts")

    def counts(self) -> Sql:
        return self.stored_counts() if self.record.has_subsets else self._recounted

    def known_items(self) -> Sql:
        others = next((dataset.named_items for dataset in self._datasets()), NO_NAMES)
        has_subsets = self.record.has_subsets
        return self._step("analysis/run_known_items", has_subsets=has_subsets, others=others)

    def why_no_values(self) -> str | None:
        return "This run has none."

    def _datasets(self) -> list[Dataset]:
        """The run's dataset, unless it has been dropped."""
        return Dataset.all(self.store, dataset_id=self.record.dataset_id)

    @cached_property
    def _recounted(self) -> Sql:
        dataset = self.record.unchanged_dataset(self.store, "recounted for its rules")
        selection = select(self.store, dataset, replace(self.question, only=None))
        self.store.report("Counting the subsets")
        try:
            with closing(selection):
                wanted = self._whole_family(selection) if self.only else self.stored_counts()
                counted = self._with_subsets(selection, wanted) if self.included else wanted
        except LimitError as error:
            raise LimitError(
                f"Rules need the subsets of this run's itemsets, and there are more than "
                f"{self.question.max_itemsets:,}. Mine with a higher --min-support or a "
                "--max-size, or raise --max-itemsets."
            ) from error
        return step("analysis/recounted", counted=counted, wanted=wanted)

    def _whole_family(self, selection: Selection) -> pa.Table:
        answer = selection.exact()
        skipped = [row[-1] for row in self.store.rows(self._step("store/run_segments"))]
        if np.greater(answer.skipped, skipped).any():
            raise LimitError
        return selection.labelled(answer.itemsets)

    def _with_subsets(self, selection: Selection, itemsets: pa.Table | Sql) -> pa.Table:
        """Every subset is one of the `itemsets`, less some of the included items."""
        family = self.store.arrow(step("analysis/coded", itemsets=itemsets, labels=selection.items))
        for item in selection.scope.included:
            family = self.store.arrow(step("analysis/with_and_without", family=family, item=item))
            if len(family) > self.question.max_itemsets:
                raise LimitError
        unconstrained = selection.asking(replace(selection.question, include=()))
        return selection.labelled(unconstrained.count(family["codes"], NEVER))

    def _step(self, name: str, **arguments: object) -> Sql:
        return step(name, run_id=self.record.run_id, **arguments)
