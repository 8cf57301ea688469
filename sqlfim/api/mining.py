"""`Database.mine` and `Database.resume`."""

from sqlfim.api.run import Run
from sqlfim.kinds import Columns, Items, Share
from sqlfim.parameters import Question, Sampling
from sqlfim.runs import lifecycle
from sqlfim.store.datasets import Dataset
from sqlfim.store.runs import RunRecord
from sqlfim.store.store import Store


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
        min_size: int | None = None,
        max_size: int | None = None,
        only: str | None = None,
        include: Items | None = None,
        exclude: Items | None = None,
        level: Columns | None = None,
        no_value: bool = False,
        max_itemsets: int | None = None,
        where: str | None = None,
        by: Columns | None = None,
        min_baskets: int | None = None,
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

        Without `min_support`, `min_count` or `top_k`, it chooses a support. The run is exact unless
        `epsilon` or a sampling `method` is given. The options are those of `sqlfim mine`.
        """
        question = Question.among(locals())
        sampling = Sampling.asked(question, locals())
        named = Dataset.named(self.store, dataset)
        return Run(self.store, lifecycle.start(self.store, named, question, sampling))

    def resume(self, run: int | None = None) -> Run:
        """Finish an interrupted run, by default the latest, with the result it would have had."""
        record = RunRecord.find(self.store, run, "unfinished")
        return Run(self.store, lifecycle.resume(self.store, record))

    def run(self, run: int | None = None) -> Run:
        """A stored run, by default the latest finished one."""
        return Run(self.store, RunRecord.find(self.store, run))
