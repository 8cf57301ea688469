"""Judges sampled answers against the exact one, as chapter 6 of the VISTA thesis does."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import pyarrow as pa

from sqlfim.errors import ParameterError
from sqlfim.mining.selection import Selection
from sqlfim.parameters import Question, Sampling, least_count
from sqlfim.sampling.bounds import lt_bound
from sqlfim.sampling.relaxed import relaxed
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import Sql, step

#: The oracle's search ends when a size that fails is within this factor of one that passes.
PRECISION = 1.1


@dataclass(frozen=True)
class Truth:
    """Every itemset that an ε-close answer may hold, as (items, support, frequent)."""

    itemsets: Sql
    epsilon: Fraction

    @classmethod
    def of(cls, selection: Selection, epsilon: Fraction, against: RunRecord | None) -> "Truth":
        """Mined now, or read from an exact run that reaches down to (1 − ε)θ."""
        lowest = (1 - epsilon) * selection.support
        wanted = replace(selection.question, min_support=lowest, min_count=None)
        if against is None:
            itemsets = selection.labelled(selection.asking(wanted).exact().itemsets)
        else:
            _require_covers(against, wanted, lowest)
            itemsets = step("store/run_itemsets", run_id=against.run_id)
        baskets = (against or selection).baskets
        truth = step(
            "experiments/truth",
            itemsets=itemsets,
            baskets=baskets,
            frequent=least_count(selection.support, baskets),
            acceptable=least_count(lowest, baskets),
        )
        return cls(truth, epsilon)

    def judge(self, answer: Sql) -> Sql:
        """One row on an answer of (items, support)."""
        epsilon = float(self.epsilon)
        return step("experiments/judge", truth=self.itemsets, answer=answer, epsilon=epsilon)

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


def oracle(selection: Selection, sampling: Sampling, truth: Truth, trials: int) -> pa.Table:
    """The sizes tried in the search for the smallest sample that passes in all of `trials` draws.

    The thesis halves the LT bound until a sample fails, then bisects. This climbs the same sizes
    from below, which spares it the largest samples.
    """
    tried: list[dict[str, Any]] = []

    def passes(size: int) -> bool:
        for trial in range(trials):
            selection.store.report(f"Trying {size:,} baskets, draw {trial + 1} of {trials}")
            seed = (sampling.seed or 0) + trial
            found = relaxed(selection, replace(sampling, sample_size=size, seed=seed)).itemsets
            answer = step("experiments/supports", itemsets=selection.labelled(found), size=size)
            (verdict,) = selection.store.arrow(truth.judge(answer)).to_pylist()
            if not verdict["epsilon_close"]:
                break
        tried.append({"sample_size": size, "draws": trial + 1} | verdict)
        return bool(verdict["epsilon_close"])

    most = selection.baskets - 1
    if most < 1:
        raise ParameterError("There are too few baskets to sample.")
    failing, size = 0, min(-(-lt_bound(selection, sampling) // 512), most)
    while not passes(size):
        if size == most:
            return pa.Table.from_pylist(tried)
        failing, size = size, min(2 * size, most)
    while size > PRECISION * failing + 1:
        middle = (failing + size) // 2
        failing, size = (failing, middle) if passes(middle) else (middle, size)
    return pa.Table.from_pylist(tried)


def _require_covers(run: RunRecord, wanted: Question, lowest: Fraction) -> None:
    asked = Question.of(**run.settings["question"])
    reached = asked.min_support or Fraction(1)
    same = replace(wanted, min_support=reached, max_itemsets=asked.max_itemsets)
    if not (
        run.status == "finished" and run.tolerance == 0 and asked == same and reached <= lowest
    ):
        raise ParameterError(
            "--against needs a finished exact run with the same constraints, and a --min-support "
            f"of {float(lowest):g} or less."
        )
