"""A run: what produced it, and the ways to its results."""

from functools import cached_property

from sqlfim.analysis.family import Family
from sqlfim.analysis.result import Result, result
from sqlfim.analysis.runs import RunFamily
from sqlfim.api.reporting import RunReporting
from sqlfim.errors import ConflictError
from sqlfim.runs import notes
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


class Run(RunReporting):
    """The itemsets mined from one dataset at one time. Later changes to the data leave it as is."""

    def __init__(self, store: Store, record: RunRecord) -> None:
        self.store, self.record = store, record
        self.id = record.run_id
        self.dataset = record.dataset
        self.method = record.method
        self.status = record.status
        self.verified = record.verified
        self.baskets = record.baskets
        self.sample_size = record.sample_size
        self.min_support = record.min_support
        self.epsilon = record.epsilon
        self.delta = record.delta
        self.seed = record.seed

    def overview(self) -> Result:
        """The table that `sqlfim mine` prints: the combinations first, then the single items."""
        if self.status != "finished":
            raise ConflictError(self.record.why_unfinished)
        min_size = self.record.question.min_size or 1
        return result(self.store, self._step("runs/overview", min_size=min_size))

    def segments(self) -> Result:
        """Each segment's baskets and number of itemsets, and whether it was skipped."""
        return result(self.store, self._step("store/run_segments"))

    def iterations(self) -> Result:
        """VISTA's iterations, or the certified rule's looks."""
        return result(self.store, self._step("sampling/iterations"))

    def votes(self) -> Result:
        """In how many of VISTA's samplets each itemset was frequent."""
        return result(self.store, self._step("sampling/votes"))

    @property
    def guarantee(self) -> str:
        """What is known of the answer's accuracy, in plain words."""
        return notes.guarantee(self.record)

    def summary(self) -> str:
        """What was found, from how many baskets, and how far it can be trusted."""
        return notes.summary(self.store, RunRecord.find(self.store, self.id))

    def __repr__(self) -> str:
        return f"<Run {self.id}: {self.method} on {self.dataset!r}, {self.status}>"

    @property
    def _family(self) -> Family:
        RunRecord.find(self.store, self.id)  # which refuses a run that has been dropped
        return self._kept_family

    @cached_property
    def _kept_family(self) -> Family:
        return RunFamily(self.store, self.record)

    def _step(self, name: str, **arguments: object) -> Sql:
        """A step for this run. One that has been dropped is refused, and never seems empty."""
        return step(name, run_id=RunRecord.find(self.store, self.id).run_id, **arguments)
