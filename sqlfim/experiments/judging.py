"""Judges sampled answers against the exact one, as chapter 6 of the VISTA thesis does."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from math import ceil
from typing import Any

import pyarrow as pa

from sqlfim.errors import ParameterError
from sqlfim.experiments.options import Judging
from sqlfim.mining.selection import Selection
from sqlfim.parameters import Method, Question, Sampling, least_count
from sqlfim.runs.selecting import select_again
from sqlfim.sampling.bounds import lt_bound
from sqlfim.sampling.relaxed import relaxed
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store

#: The oracle's search ends when a size that fails is within this factor of one that passes.
PRECISION = 1.1
#: It starts from the LT bound over this.
FIRST_SHARE = 512


@dataclass(frozen=True)
class Truth:
    """Every itemset that an ε-close answer may hold, as (items, count, frequent)."""

    itemsets: Sql
    baskets: int
    epsilon: Fraction

    @classmethod
    def of(cls, selection: Selection, epsilon: Fraction, against: int | None) -> "Truth":
        """Mined now, or read from an exact run that reaches down to (1 − ε)θ."""
        lowest = (1 - epsilon) * selection.support
        if against is None:
            wanted = replace(selection.question, min_support=lowest, min_count=None, no_value=True)
            itemsets = selection.labelled(selection.asking(wanted).exact().itemsets)
        else:
            _require_covers(RunRecord.find(selection.store, against), selection, lowest)
            itemsets = step("store/run_itemsets", run_id=against)
        truth = step(
            "experiments/truth",
            itemsets=itemsets,
            frequent=least_count(selection.support, selection.baskets),
            acceptable=least_count(lowest, selection.baskets),
        )
        return cls(truth, selection.baskets, epsilon)

    def judge(self, answer: Sql | pa.Table, counted: int) -> Sql:
        """One row on an answer of (items, count), whose counts are out of `counted` baskets."""
        numerator, denominator = self.epsilon.as_integer_ratio()
        return step(
            "experiments/judge",
            truth=self.itemsets,
            baskets=self.baskets,
            answer=answer,
            counted=counted,
            numerator=numerator,
            denominator=denominator,
        )

    def judge_iterations(self, run_id: int, sampling: Sampling) -> Sql:
        """One row on VISTA's majority after each iteration."""
        numerator, denominator = sampling.majority.as_integer_ratio()
        return step(
            "experiments/judge_iterations",
            truth=self.itemsets,
            run_id=run_id,
            numerator=numerator,
            denominator=denominator,
        )


def evaluate(store: Store, record: RunRecord, judging: Judging) -> pa.Table:
    """How a sampled run differs from the exact answer."""
    sampling = record.sampling
    if sampling is None or record.status != "finished":
        raise ParameterError(f"Run {record.run_id} is no finished, sampled run: give --run.")
    if judging.iterations and sampling.method != Method.vista:
        raise ParameterError("--iterations is for VISTA runs.")
    with select_again(store, record, "evaluated") as selection:
        truth = Truth.of(selection, sampling.epsilon, judging.against)
    if judging.iterations:
        return store.arrow(truth.judge_iterations(record.run_id, sampling))
    counted = record.baskets if record.verified else record.sample_size or record.baskets
    return store.arrow(truth.judge(step("experiments/observed", run_id=record.run_id), counted))


def oracle(selection: Selection, sampling: Sampling, judging: Judging) -> tuple[pa.Table, str]:
    """The sizes tried in the search for the smallest sample that always passes, and the outcome."""
    if selection.baskets < 2:
        raise ParameterError("There are too few baskets to sample.")
    truth = Truth.of(selection, sampling.epsilon, judging.against)
    tried: list[dict[str, Any]] = []

    def passes(size: int) -> bool:
        for trial in range(judging.trials):
            selection.store.report(f"Trying {size:,} baskets, draw {trial + 1} of {judging.trials}")
            drawing = replace(sampling, sample_size=size, seed=judging.seed + trial)
            answer = selection.labelled(relaxed(selection, drawing).itemsets)
            (verdict,) = selection.store.arrow(truth.judge(answer, size)).to_pylist()
            if not verdict["epsilon_close"]:
                break
        tried.append({"sample_size": size, "draws": trial + 1} | verdict)
        return bool(verdict["epsilon_close"])

    first = ceil(Fraction(lt_bound(selection, sampling), FIRST_SHARE))
    size = _smallest(passes, first, selection.baskets - 1)
    outcome = f"The smallest sample that passed: {size:,}." if size else "None passed."
    return pa.Table.from_pylist(tried).sort_by([("sample_size", "descending")]), outcome


def _smallest(passes: Callable[[int], bool], first: int, most: int) -> int | None:
    """About the smallest size that passes, or None if even the `most` fails.

    The thesis halves the LT bound until a sample fails, then bisects. This climbs the same sizes
    from below, which spares it the largest samples.
    """
    failing, size = 0, min(first, most)
    while not passes(size):
        if size == most:
            return None
        failing, size = size, min(2 * size, most)
    while size > PRECISION * failing + 1:
        middle = (failing + size) // 2
        failing, size = (failing, middle) if passes(middle) else (middle, size)
    return size


def _require_covers(run: RunRecord, selection: Selection, lowest: Fraction) -> None:
    """Refuse a run that may lack some of the selection's itemsets from the `lowest` support up."""
    if run.question.where and not run.fingerprint:  # it is from format 1
        with select_again(selection.store, run, "the exact answer") as its_own:
            run = replace(run, fingerprint=its_own.fingerprint)
    if not run.was_mined_from(selection.dataset) or run.fingerprint != selection.fingerprint:
        raise ParameterError(
            f"--against needs a run of the same baskets of {selection.dataset.name!r}, and run "
            f"{run.run_id} was mined from others."
        )
    asked = run.question
    reached = asked.min_count or least_count(asked.min_support or 1, run.baskets)
    if not (
        run.status == "finished"
        and run.tolerance == 0
        and _constraints(asked) == _constraints(selection.question)
        and reached <= least_count(lowest, run.baskets)
    ):
        raise ParameterError(
            "--against needs a finished exact run with the same constraints, and a --min-support "
            f"of {float(lowest):g} or less."
        )


def _constraints(question: Question) -> tuple[object, ...]:
    """What decides a run's itemsets, besides its baskets and its least count."""
    items = set(question.include), set(question.exclude), question.level
    return *items, question.max_size, question.only, question.top_k, question.by
