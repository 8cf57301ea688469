"""`Database.mine` and `Database.resume`: a run from its start to its stored result."""

import secrets
import time
from contextlib import closing
from typing import Any

import numpy as np

from sqlfim.api.run import Run
from sqlfim.errors import ConflictError, ParameterError, SqlfimError, StoreError
from sqlfim.mining.selection import Answer, Selection
from sqlfim.parameters import (
    MAX_ITEMSETS,
    Items,
    Method,
    Question,
    Sampling,
    Share,
    choice,
    settings,
)
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import step
from sqlfim.store.store import Store
from sqlfim.words import percent


class Mining:
    """The part of `Database` that makes runs."""

    store: Store

    def mine(
        self,
        dataset: str | None = None,
        *,
        min_support: Share | None = None,
        min_count: int | None = None,
        top_k: int | None = None,
        max_size: int | None = None,
        only: str | None = None,
        include: Items | None = None,
        exclude: Items | None = None,
        by: str | None = None,
        where: str | None = None,
        max_itemsets: int = MAX_ITEMSETS,
        method: str | None = None,
        epsilon: Share | None = None,
        delta: Share | None = None,
        seed: int | None = None,
        verify: bool = False,
        sample_size: int | None = None,
        samplets: int | None = None,
        warm_up: int | None = None,
        stable_for: int | None = None,
        tolerance: Share | None = None,
        majority: Share | None = None,
    ) -> Run:
        """Find the frequent itemsets of a dataset, and store them as a new run.

        Give one of `min_support`, `min_count` and `top_k`. The run is exact unless `epsilon` or a
        sampling `method` is given. The options are those of `sqlfim mine`.
        """
        question = Question.of(
            min_support=min_support,
            min_count=min_count,
            top_k=top_k,
            max_size=max_size,
            only=only,
            include=include,
            exclude=exclude,
            by=by,
            where=where,
            max_itemsets=max_itemsets,
        )
        sampling = _sampling(
            question,
            method,
            seed,
            verify,
            epsilon=epsilon,
            delta=delta,
            sample_size=sample_size,
            samplets=samplets,
            warm_up=warm_up,
            stable_for=stable_for,
            tolerance=tolerance,
            majority=majority,
        )
        named = Dataset.named(self.store, dataset)
        with closing(select(self.store, named, question, afresh=True)) as selection:
            return _carry_out(_begin(selection, sampling), selection, sampling)

    def resume(self, run: int | None = None) -> Run:
        """Finish an interrupted run, by default the latest, with the result it would have had."""
        record = RunRecord.find(self.store, run, "unfinished")
        if record.status != "unfinished":
            raise ConflictError(f"Run {record.run_id} is {record.status}: it cannot be resumed.")
        dataset = record.unchanged_dataset(self.store, "resumed")
        question = Question.of(**record.settings["question"])
        stored = record.settings.get("sampling")
        sampling = Sampling.of(**stored) if stored else None
        with closing(select(self.store, dataset, question)) as selection:
            return _carry_out(record, selection, sampling)

    def run(self, run: int | None = None) -> Run:
        """A stored run, by default the latest finished one."""
        return Run(self.store, RunRecord.find(self.store, run))


def select(store: Store, dataset: Dataset, question: Question, afresh: bool = False) -> Selection:
    """A linked table that has changed is refused, unless it may be read `afresh`."""
    if dataset.link:
        from sqlfim.remote import links

        return links.select(store, dataset, question, afresh)
    return Selection(store, dataset, question)


def _sampling(
    question: Question, method: str | None, seed: int | None, verify: bool, **options: Any
) -> Sampling | None:
    default = Method.exact if options["epsilon"] is None else Method.certified
    method = choice(Method, method or default, "--method")
    if method == Method.exact:
        if given := [name for name, value in options.items() if value is not None]:
            option = "--" + given[0].replace("_", "-")
            raise ParameterError(f"{option} is for a sampled run: choose a sampling --method.")
        return None
    refusals = {
        "top_k": "its threshold would depend on the sample",
        "only": "sampling needs the whole family; list closed or maximal itemsets afterwards",
        "by": "each segment needs a sample of its own; mine them one at a time with --where",
    }
    for name, reason in refusals.items():
        if getattr(question, name):
            raise ParameterError(f"--{name.replace('_', '-')} needs an exact run: {reason}.")
    seed = secrets.randbelow(10**9) if seed is None else seed
    return Sampling.of(method, seed=seed, verify=verify, **options)


def _begin(selection: Selection, sampling: Sampling | None) -> RunRecord:
    question, dataset = selection.question, selection.dataset
    values: dict[str, Any] = {"method": "exact", "settings": {"question": settings(question)}}
    if sampling:
        values["settings"]["sampling"] = settings(sampling)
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


def _carry_out(record: RunRecord, selection: Selection, sampling: Sampling | None) -> Run:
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
            return Run(store, record.update(store, **answer.facts | ending, seconds=seconds))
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
