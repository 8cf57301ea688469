"""Generating data, and weighing up the sampling methods on it."""

from dataclasses import replace as changed

from duckdb import DuckDBPyRelation

from sqlfim.api.run import Run
from sqlfim.errors import ParameterError
from sqlfim.experiments.options import Shape
from sqlfim.kinds import Share, whole_number
from sqlfim.mining.condensed import condense
from sqlfim.mining.selection import Selection
from sqlfim.parameters import Method, Only, Question, Sampling
from sqlfim.runs.selecting import select
from sqlfim.sampling.bounds import lt_bound, mfi_bound
from sqlfim.sampling.relaxed import relaxed
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store

#: With no support given, a profile reaches down to where there are about this many itemsets.
PROFILE_ITEMSETS = 1000


class Experimenting:
    """The part of `Database` for experiments."""

    store: Store

    def generate(
        self,
        baskets: int,
        name: str | None = None,
        *,
        scale: str | None = None,
        seed: int = 0,
        replace: bool = False,
        items: int | None = None,
        length: float | None = None,
        max_length: int | None = None,
        patterns: int | None = None,
        pattern_length: float | None = None,
    ) -> Dataset:
        """Make a dataset: Quest-style, or with `scale`, whole shuffled copies of another."""
        from sqlfim.experiments import quest, scaling
        from sqlfim.ingest.writing import write

        baskets, seed = whole_number(baskets, "--baskets"), whole_number(seed, "--seed", 0)
        if scale is None:
            chunks = quest.quest(baskets, Shape.among(locals()), seed)
            return write(self.store, name or "quest", chunks, replace=replace).dataset
        if Shape.given(locals()):
            raise ParameterError("--scale keeps the dataset's shape: leave out the Quest options.")
        source = Dataset.named(self.store, scale)
        return scaling.scale(self.store, source, baskets, name or f"{scale}_large", seed, replace)

    def bounds(
        self,
        dataset: str | None = None,
        *,
        min_support: Share,
        epsilon: Share | None = None,
        delta: Share | None = None,
    ) -> DuckDBPyRelation:
        """The sample sizes that the known bounds ask for, and the certified rule's first look."""
        from sqlfim.sampling.certified import rule_for

        selection = self._select(dataset, min_support=min_support)
        sampling = Sampling.of(method=Method.relaxed, epsilon=epsilon, delta=delta)
        if selection.support == 1:
            raise ParameterError("No sample can prove a support of 100%: mine exactly.")
        first = rule_for(selection, sampling).needs(1, 1)
        # The MFI bound takes the logarithm of this count, so a sample's is near enough.
        sampled = first < selection.baskets
        answer = (
            relaxed(selection, changed(sampling, sample_size=first))
            if sampled
            else selection.exact()
        )
        cut = selection.support * (answer.counted or selection.baskets)
        frequent = answer.itemsets.filter(answer.itemsets["count"].to_numpy() >= float(cut))
        maximal = len(condense(self.store, frequent, Only.maximal))
        basis = f"{'about ' if sampled else ''}{maximal:,} maximal itemsets; for reference only"
        return self.store.relation(
            step(
                "experiments/bounds",
                baskets=selection.baskets,
                lt=lt_bound(selection, sampling),
                longest=f"a longest basket of {selection.dataset.longest_basket:,} items",
                mfi=mfi_bound(selection, sampling, maximal, balanced=False),
                balanced=mfi_bound(selection, sampling, maximal, balanced=True),
                maximal=basis,
                certified=first,
            )
        )

    def evaluate(
        self, run: Run | int | None = None, *, against: int | None = None, iterations: bool = False
    ) -> DuckDBPyRelation:
        """A sampled run's errors, in one row, or for VISTA in one row for each of its `iterations`.

        The exact answer is mined for this, unless `against` is an exact run that holds it.
        """
        from sqlfim.experiments.judging import Truth

        record = RunRecord.find(self.store, run.id if isinstance(run, Run) else run)
        if "sampling" not in record.settings or record.status != "finished":
            raise ParameterError(f"Run {record.run_id} is no finished, sampled run: give --run.")
        sampling = Sampling.of(**record.settings["sampling"])
        if iterations and sampling.method != Method.vista:
            raise ParameterError("--iterations is for VISTA runs.")
        dataset = record.unchanged_dataset(self.store, "evaluated")
        selection = select(self.store, dataset, Question.of(**record.settings["question"]))
        truth = Truth.of(selection, sampling.epsilon, self._record(against))
        if iterations:
            return self._settled(truth.judge_iterations(record.run_id, sampling))
        return self._settled(truth.judge(step("store/run_itemsets", run_id=record.run_id)))

    def oracle(
        self,
        dataset: str | None = None,
        *,
        min_support: Share,
        epsilon: Share | None = None,
        trials: int = 5,
        seed: int = 0,
        against: int | None = None,
    ) -> DuckDBPyRelation:
        """The search for the smallest one-shot sample that is ε-close in all of `trials` draws."""
        from sqlfim.experiments.judging import Truth, oracle

        trials = whole_number(trials, "--trials")
        selection = self._select(dataset, min_support=min_support)
        sampling = Sampling.of(method=Method.relaxed, epsilon=epsilon, seed=seed)
        truth = Truth.of(selection, sampling.epsilon, self._record(against))
        tried = oracle(selection, sampling, truth, trials)
        return self.store.duckdb.from_arrow(tried.sort_by([("sample_size", "descending")]))

    def profile(
        self,
        dataset: str | None = None,
        *,
        min_support: Share | None = None,
        epsilon: Share = "1%",
        max_size: int | None = None,
    ) -> DuckDBPyRelation:
        """The number of itemsets at each support from `min_support` up, and the hard ones."""
        from sqlfim.experiments.profile import profile

        slack = Sampling.of(method=Method.relaxed, epsilon=epsilon).epsilon
        if min_support is None:
            top = self._select(dataset, top_k=PROFILE_ITEMSETS, max_size=max_size)
            counts = top.exact().itemsets["count"].to_numpy()
            min_support = f"{counts.min() / top.baskets:.2g}" if len(counts) else 1
        lowest = Question.of(min_support=min_support).min_support or 1
        selection = self._select(dataset, min_support=(1 - slack) * lowest, max_size=max_size)
        counts = selection.exact().itemsets["count"].to_numpy()
        rows = profile(counts, max(selection.baskets, 1), float(lowest), float(slack))
        return self.store.duckdb.from_arrow(rows)

    def _select(self, dataset: str | None, **question: object) -> Selection:
        named = Dataset.named(self.store, dataset)
        return select(self.store, named, Question.of(**question), afresh=True)

    def _record(self, run: int | None) -> RunRecord | None:
        return None if run is None else RunRecord.find(self.store, run)

    def _settled(self, query: Sql) -> DuckDBPyRelation:
        """A small result, worked out now so that the large tables behind it can go."""
        return self.store.duckdb.from_arrow(self.store.arrow(query))
