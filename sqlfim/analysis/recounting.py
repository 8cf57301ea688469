"""Counts again the subsets that a run with `--only` or `--include` did not keep."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from sqlfim.errors import LimitError
from sqlfim.mining.search import NEVER
from sqlfim.mining.selection import Selection
from sqlfim.runs.selecting import select_again
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


def recounted(store: Store, record: RunRecord, stored: Sql, skipped: list[int]) -> Sql:
    """The run's itemsets with all of their subsets, in the roots that were not `skipped`."""
    question = record.question
    store.report("Counting the subsets")
    with select_again(store, record, "recounted for its rules") as again:
        selection = again.asking(replace(again.question, only=None))
        try:
            listed: pa.Table | Sql = stored
            if question.only:
                counted = _uncondensed(selection, skipped)
                listed = selection.labelled(counted)
            if question.include:
                counted = _with_subsets(selection, listed)
        except LimitError as error:
            raise LimitError(
                f"Rules need the subsets of this run's itemsets, and there are more than "
                f"{question.max_itemsets:,}. Mine with a higher --min-support or a "
                "--max-size, or raise --max-itemsets."
            ) from error
        values = selection.values(counted)
        rows = selection.labelled(counted).append_column(
            "value", [pa.nulls(len(counted), pa.float64()) if values is None else values]
        )
    return step("analysis/recounted", counted=rows, listed=listed, skipped=skipped)


def _uncondensed(selection: Selection, skipped: list[int]) -> pa.Table:
    """All that the run would have found without `--only`."""
    answer = selection.exact()
    if set(np.flatnonzero(answer.skipped)) - set(skipped):
        raise LimitError
    return answer.itemsets


def _with_subsets(selection: Selection, itemsets: pa.Table | Sql) -> pa.Table:
    """Every subset is one of the `itemsets`, less some of the included items."""
    store, question = selection.store, selection.question
    family = store.arrow(step("analysis/coded", itemsets=itemsets, labels=selection.items))
    for item in selection.scope.included:
        family = store.arrow(step("analysis/with_and_without", family=family, item=item))
        if len(family) > question.max_itemsets:
            raise LimitError
    return selection.asking(replace(question, include=())).count(family["codes"], NEVER)
