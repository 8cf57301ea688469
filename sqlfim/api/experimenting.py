"""Generating data, and weighing up the sampling methods on it."""

from sqlfim.analysis.result import Result, result
from sqlfim.api.run import Run
from sqlfim.errors import ParameterError
from sqlfim.experiments.options import Generation, Judging, Profiling, Shape
from sqlfim.kinds import Columns, Share, whole_number
from sqlfim.mining.selection import Selection
from sqlfim.parameters import Method, Question, Sampling
from sqlfim.runs.selecting import select
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.store import Store


class Experimenting:
    """The part of `Database` for experiments."""

    store: Store

    def generate(
        self,
        baskets: int,
        name: str | None = None,
        *,
        scale: str | None = None,
        seed: int | None = None,
        replace: bool = False,
        items: int | None = None,
        length: float | None = None,
        max_length: int | None = None,
        patterns: int | None = None,
        pattern_length: float | None = None,
    ) -> Dataset:
        """Make a dataset: Quest-style, or with `scale`, whole shuffled copies of another."""
        from sqlfim.experiments.generating import generate

        if scale is not None and Shape.given(locals()):
            raise ParameterError("--scale keeps the dataset's shape: leave out the Quest options.")
        asked, shape = Generation.among(locals()), Shape.among(locals())
        return generate(self.store, whole_number(baskets, "--baskets"), asked, shape)

    def profile(
        self,
        dataset: str | None = None,
        *,
        min_support: Share | None = None,
        max_size: int | None = None,
        level: Columns | None = None,
        where: str | None = None,
        epsilon: Share | None = None,
        limit: int | None = None,
    ) -> Result:
        """The number of itemsets at each support from `min_support` up. Its summary is advice."""
        from sqlfim.experiments.profile import profile

        asked = Profiling.among(locals())
        with self._select(dataset, Question.among(locals() | _COUNTS_ONLY)) as selection:
            rows, advice = profile(selection, asked.epsilon)
        return result(self.store, rows, advice, limit=limit)

    def bounds(
        self,
        dataset: str | None = None,
        *,
        min_support: Share | None = None,
        epsilon: Share | None = None,
        delta: Share | None = None,
        limit: int | None = None,
    ) -> Result:
        """The sample sizes that the known bounds ask for, and the certified rule's first look."""
        from sqlfim.experiments.sample_sizes import sample_sizes

        sampling = Sampling.of(method=Method.relaxed, epsilon=epsilon, delta=delta)
        with self._select(dataset, _at_support(min_support)) as selection:
            return result(self.store, sample_sizes(selection, sampling), limit=limit)

    def evaluate(
        self,
        run: Run | int | None = None,
        *,
        against: Run | int | None = None,
        iterations: bool = False,
        limit: int | None = None,
    ) -> Result:
        """A sampled run's errors, in one row, or for VISTA in one row for each of its `iterations`.

        The exact answer is mined for this, unless `against` is an exact run that holds it.
        """
        from sqlfim.experiments.judging import evaluate

        judging = Judging.of(against=_id(against), iterations=iterations)
        rows = evaluate(self.store, RunRecord.find(self.store, _id(run)), judging)
        return result(self.store, rows, limit=limit)

    def oracle(
        self,
        dataset: str | None = None,
        *,
        min_support: Share | None = None,
        epsilon: Share | None = None,
        trials: int | None = None,
        seed: int | None = None,
        against: Run | int | None = None,
        limit: int | None = None,
    ) -> Result:
        """The search for the smallest one-shot sample that is ε-close in all of `trials` draws."""
        from sqlfim.experiments.judging import oracle

        judging = Judging.of(against=_id(against), trials=trials, seed=seed)
        sampling = Sampling.of(method=Method.relaxed, epsilon=epsilon)
        with self._select(dataset, _at_support(min_support), afresh=against is None) as selection:
            rows, verdict = oracle(selection, sampling, judging)
        return result(self.store, rows, verdict, limit=limit)

    def _select(self, dataset: str | None, question: Question, afresh: bool = True) -> Selection:
        return select(self.store, Dataset.named(self.store, dataset), question, afresh)


_COUNTS_ONLY = {"no_value": True}


def _at_support(min_support: Share | None) -> Question:
    if min_support is None:
        raise ParameterError("Give a --min-support, such as 1%.")
    return Question.of(min_support=min_support, **_COUNTS_ONLY)


def _id(run: Run | int | None) -> int | None:
    return run.id if isinstance(run, Run) else run
