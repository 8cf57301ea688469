"""Begins a run, carries it out and stores its result, or resumes it."""

import time
from contextlib import closing
from typing import Any

import numpy as np

from sqlfim.errors import ConflictError, SqlfimError, StoreError
from sqlfim.mining.selection import Answer, Selection
from sqlfim.parameters import Question, Sampling
from sqlfim.runs.selecting import select
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import step
from sqlfim.store.store import Store
from sqlfim.words import percent


def start(
    store: Store, dataset: Dataset, question: Question, sampling: Sampling | None
) -> RunRecord:
    """A new run, finished. It is exact unless it has a `sampling`."""
    with closing(select(store, dataset, question, afresh=True)) as selection:
        return _carry_out(_begin(selection, sampling), selection, sampling)


def resume(store: Store, record: RunRecord) -> RunRecord:
    """An interrupted run, finished with the result that it would have had."""
    if record.status != "unfinished":
        raise ConflictError(f"Run {record.run_id} is {record.status}: it cannot be resumed.")
    dataset = record.unchanged_dataset(store, "resumed")
    question = Question.of(**record.settings["question"])
    stored = record.settings.get("sampling")
    sampling = Sampling.of(**stored) if stored else None
    with closing(select(store, dataset, question)) as selection:
        return _carry_out(record, selection, sampling)


def _begin(selection: Selection, sampling: Sampling | None) -> RunRecord:
    question, dataset = selection.question, selection.dataset
    values: dict[str, Any] = {"method": "exact", "settings": {"question": question.stored()}}
    if sampling:
        values["settings"]["sampling"] = sampling.stored()
        values |= {"method": str(sampling.method), "seed": sampling.seed}
        values |= {"epsilon": float(sampling.epsilon), "delta": float(sampling.delta)}
    if question.min_support:
        values["min_support"] = float(question.min_support)
    elif question.min_count and not question.by and selection.baskets:
        values["min_support"] = question.min_count / selection.baskets
    return RunRecord.create(
        selection.store,
        dataset_id=dataset.dataset_id,
        dataset=dataset.name,
        dataset_baskets=dataset.baskets,
        has_subsets=not (question.only or selection.scope.included),
        baskets=selection.baskets,
        **values,
    )


def _carry_out(record: RunRecord, selection: Selection, sampling: Sampling | None) -> RunRecord:
    store, started = selection.store, time.perf_counter()
    try:
        if sampling:
            from sqlfim.sampling.methods import sample

            answer = sample(selection, sampling, record.run_id)
        else:
            answer = selection.exact()
        note = " ".join(filter(None, [answer.facts.get("note"), _remark(selection, answer)]))
        store.report(f"Storing {len(answer.itemsets):,} itemsets")
        with store.transaction():
            _save(record.run_id, selection, answer)
            ending = {"status": "finished", "note": note or None}
            seconds = time.perf_counter() - started
            return record.update(store, **answer.facts | ending, seconds=seconds)
    except StoreError:
        raise  # nothing is wrong with the run itself, so it can be resumed
    except SqlfimError as error:
        record.update(store, status="failed", note=str(error))
        raise


def _save(run_id: int, selection: Selection, answer: Answer) -> None:
    itemsets = selection.labelled(answer.itemsets)
    selection.store.run(step("store/save_itemsets", run_id=run_id, itemsets=itemsets))
    roots = selection.roots
    counted = np.full(len(roots), answer.counted or roots["baskets"].to_numpy())
    roots = roots.append_column("counted", [counted])
    roots = roots.append_column("skipped", [np.full(len(roots), answer.skipped)])
    selection.store.run(step("store/save_roots", run_id=run_id, roots=roots))


def _remark(selection: Selection, answer: Answer) -> str | None:
    """What the user would otherwise have to discover: skipped segments, or an empty answer."""
    if np.any(answer.skipped):
        names = selection.roots["segment"].filter(answer.skipped).to_pylist()
        listed = ", ".join(map(repr, names[:5])) + (", ..." if len(names) > 5 else "")
        return (
            f"Skipped {len(names):,} of the segments ({listed}), to stay within "
            f"{selection.question.max_itemsets:,} itemsets: raise --min-count, or set --max-size."
        )
    if len(answer.itemsets):
        return None
    if not selection.baskets:
        return "No basket passes --where."
    count, support = selection.highest_support()
    return (
        f"Nothing is frequent: the highest support is {percent(support, 3)}, and count {count:,}."
    )
