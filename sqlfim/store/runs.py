"""A run's catalog row."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from sqlfim.errors import ConflictError, NotFoundError
from sqlfim.store.catalog import Record
from sqlfim.store.datasets import Dataset
from sqlfim.store.store import Store


@dataclass(frozen=True)
class RunRecord(Record):
    """What was asked, of which data, and how far the work has come."""

    TABLE = "runs"
    JSON = ("settings",)

    run_id: int
    dataset_id: int
    dataset: str
    dataset_baskets: int
    method: str
    has_subsets: bool
    baskets: int
    #: `question` and, for a sampled run, `sampling`: see `sqlfim.parameters`.
    settings: dict[str, Any]
    status: str = "unfinished"
    verified: bool = False
    sample_size: int | None = None
    min_support: float | None = None
    epsilon: float | None = None
    delta: float | None = None
    seed: int | None = None
    tolerance: float | None = None
    note: str | None = None
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC).replace(tzinfo=None))
    seconds: float | None = None

    @classmethod
    def find(cls, store: Store, run_id: int | None, status: str = "finished") -> Self:
        """The run with that id, whatever its status, or else the latest with `status`."""
        found = cls.all(store, status=status) if run_id is None else cls.all(store, run_id=run_id)
        if found:
            return found[-1]
        missing = f"{status} run" if run_id is None else f"run {run_id}"
        raise NotFoundError(f"There is no {missing}: `sqlfim info` lists runs and streams.")

    @property
    def why_unfinished(self) -> str:
        """For a run with no result: what became of it, and what to do."""
        advice = self.note or f"`sqlfim resume --run {self.run_id}` finishes it."
        return f"Run {self.run_id} is {self.status}. {advice}"

    def unchanged_dataset(self, store: Store, purpose: str) -> Dataset:
        """Its dataset, as it was when the run began. `purpose` completes "so it cannot be ..."."""
        same = Dataset.all(store, dataset_id=self.dataset_id, baskets=self.dataset_baskets)
        if not same:
            raise ConflictError(
                f"The dataset {self.dataset!r} has changed since run {self.run_id} began, "
                f"so the run cannot be {purpose}. Mine it again."
            )
        return same[0]

    def drop(self, store: Store) -> None:
        self.delete(store, "roots", "itemsets", "candidates", "ballots", "iterations", "run_names")
