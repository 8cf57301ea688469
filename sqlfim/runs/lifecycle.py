"""Begins a run, carries it out and stores its result, or resumes it."""

import time
from dataclasses import replace
from math import ceil
from typing import Any

import duckdb

from sqlfim.errors import ConflictError, ParameterError, SqlfimError, StoreError, warn
from sqlfim.mining.selection import Answer, Selection
from sqlfim.parameters import LEAST_SEGMENT_COUNT, Question, Sampling
from sqlfim.runs import notes
from sqlfim.runs.saving import save
from sqlfim.runs.selecting import select, select_again
from sqlfim.runs.thresholds import with_threshold
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.store import Store


def start(
    store: Store, dataset: Dataset, question: Question, sampling: Sampling | None
) -> RunRecord:
    """A new run, finished. It is exact unless it has a `sampling`."""
    started = time.perf_counter()
    with select(store, dataset, question, afresh=True) as asked:
        selection = _settled(asked)
        note = None if question.has_threshold else notes.chosen_support(selection.question)
        return _carry_out(_begin(selection, sampling, note), selection, started)


def resume(store: Store, record: RunRecord) -> RunRecord:
    """An interrupted run, finished with the result that it would have had."""
    if record.status != "unfinished":
        raise ConflictError(f"Run {record.run_id} is {record.status}: it cannot be resumed.")
    started = time.perf_counter()
    with select_again(store, record, "resumed") as selection:
        return _carry_out(record, selection, started)


def _settled(selection: Selection) -> Selection:
    """The selection with its question as it is stored: with labels, and with nothing left open."""
    question = replace(
        selection.question,
        include=selection.labels_of(selection.scope.included),
        exclude=selection.labels_of(selection.scope.excluded),
        level=selection.levels,
    )
    if question.by and question.min_support and not question.min_baskets:
        question = replace(question, min_baskets=ceil(LEAST_SEGMENT_COUNT / question.min_support))
    selection = selection.asking(question)
    if selection.too_small.all():
        raise ParameterError(
            f"No segment has the {question.min_baskets:,} baskets that --min-baskets asks for: the "
            f"largest has {selection.totals.max():,}. Lower it, or raise the support."
        )
    return selection if question.has_threshold else selection.asking(with_threshold(selection))


def _begin(selection: Selection, sampling: Sampling | None, note: str | None) -> RunRecord:
    question, dataset = selection.question, selection.dataset
    values: dict[str, Any] = {"method": "exact", "settings": {"question": question.stored()}}
    if sampling:
        values["settings"]["sampling"] = sampling.stored()
        values |= {"method": str(sampling.method), "seed": sampling.seed}
        values |= {"epsilon": float(sampling.epsilon), "delta": float(sampling.delta)}
    if question.min_support or (question.min_count and not question.by):
        values["min_support"] = float(selection.support)
    return RunRecord.create(
        selection.store,
        dataset_id=dataset.dataset_id,
        dataset=dataset.name,
        dataset_baskets=dataset.baskets,
        dataset_version=dataset.version,
        dataset_annotations=dataset.annotations,
        fingerprint=selection.fingerprint,
        has_subsets=not (question.only or question.include),
        baskets=selection.baskets,
        note=note,
        **values,
    )


def _carry_out(record: RunRecord, selection: Selection, started: float) -> RunRecord:
    store = selection.store
    try:
        answer = _answer(record, selection)
        skipped = notes.skipped_segments(selection, answer)
        said = [record.note, answer.facts.get("note"), skipped, notes.if_empty(selection, answer)]
        ending = {"status": "finished", "note": " ".join(filter(None, said)) or None}
        store.report(f"Storing {len(answer.itemsets):,} itemsets")
        with store.transaction():
            save(record.run_id, selection, answer)
            seconds = time.perf_counter() - started
            record = record.update(store, **answer.facts | ending, seconds=seconds)
    except SqlfimError as error:
        if not _is_resumable(error):
            record.update(store, status="failed", note=str(error))
        raise
    if skipped:
        warn(skipped)
    return record


def _answer(record: RunRecord, selection: Selection) -> Answer:
    """The run's itemsets, with their values if it has any."""
    if sampling := record.sampling:
        from sqlfim.sampling.methods import sample

        answer = sample(selection, sampling, record.run_id)
    else:
        answer = selection.exact()
    if answer.sample_size or (values := selection.values(answer.itemsets)) is None:
        return answer
    return replace(answer, itemsets=answer.itemsets.append_column("value", [values]))


def _is_resumable(error: SqlfimError) -> bool:
    """Whether the fault is the machine's or the server's, and may pass."""
    return isinstance(error, StoreError) or isinstance(error.__cause__, duckdb.OutOfMemoryException)
