"""A run's catalog row."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from sqlfim.errors import ConflictError, NotFoundError
from sqlfim.kinds import whole_number
from sqlfim.parameters import Question, Sampling
from sqlfim.store.catalog import Record
from sqlfim.store.datasets import Dataset
from sqlfim.store.store import Store
from sqlfim.words import plural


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
    #: The proved relative error of a support: 0 if exact, None if unknown. This is not VISTA's
    #: `--tolerance`, which is in the `settings`.
    tolerance: float | None = None
    note: str | None = None
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC).replace(tzinfo=None))
    seconds: float | None = None
    dataset_version: int = 0
    dataset_annotations: int = 0
    #: Of the baskets that `where` and `by` chose: see `sqlfim.mining.chosen_baskets`.
    fingerprint: str | None = None

    @classmethod
    def find(cls, store: Store, run_id: int | None, status: str = "finished") -> Self:
        """The run with that id, whatever its status, or else the latest with `status`."""
        run_id = None if run_id is None else whole_number(run_id, "--run", 0)
        found = cls.all(store, status=status) if run_id is None else cls.all(store, run_id=run_id)
        if found:
            return found[-1]
        missing = f"{status} run" if run_id is None else f"run {run_id}"
        raise NotFoundError(f"There is no {missing}: `sqlfim info` lists runs and streams.")

    @property
    def question(self) -> Question:
        return Question.of(**self.settings["question"])

    @property
    def sampling(self) -> Sampling | None:
        """How it was asked to sample, even if it was then mined exactly."""
        return Sampling.of(**self.settings["sampling"]) if "sampling" in self.settings else None

    @property
    def why_unfinished(self) -> str:
        """For a run with no result: what became of it, and what to do."""
        resumable = f"`sqlfim resume --run {self.run_id}` finishes it."
        advice = self.note if self.status == "failed" else resumable
        return f"Run {self.run_id} is {self.status}. {advice}"

    def why_skipped(self, baskets: int) -> str:
        """Why it has no result for a segment of so many baskets, and what to do."""
        question = self.question
        if baskets < (question.min_baskets or 0):
            return (
                f"It has {plural(baskets, 'basket')}, and --min-baskets was "
                f"{question.min_baskets:,}. Mine again with a lower one, or with --where."
            )
        return (
            f"With it, the run would have had more than {question.max_itemsets:,} itemsets. Mine "
            "it with --where, and a higher threshold or a --max-size."
        )

    def was_mined_from(self, dataset: Dataset) -> bool:
        """Whether the dataset is as it was when the run began, in all that the run depends on."""
        then = self.dataset_id, self.dataset_version, self.dataset_baskets
        same_categories = dataset.annotations == self.dataset_annotations
        return then == (dataset.dataset_id, dataset.version, dataset.baskets) and (
            same_categories or not self.question.level
        )

    def unchanged_dataset(self, store: Store, purpose: str) -> Dataset:
        """Its dataset, as it was when the run began. `purpose` completes "so it cannot be ..."."""
        for dataset in filter(self.was_mined_from, Dataset.all(store, dataset_id=self.dataset_id)):
            return dataset
        raise ConflictError(
            f"The dataset {self.dataset!r} has changed since run {self.run_id} began, "
            f"so the run cannot be {purpose}. Mine it again."
        )

    def drop(self, store: Store) -> None:
        self.delete(store, "roots", "itemsets", "candidates", "ballots", "iterations", "run_names")
