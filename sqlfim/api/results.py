"""What can be asked of a run's or a stream's itemsets."""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyRelation

from sqlfim.analysis.family import Family
from sqlfim.analysis.files import File, replacing
from sqlfim.analysis.itemsets import for_mlxtend, itemsets
from sqlfim.analysis.questions import (
    ALPHA,
    MAX_RULES,
    MIN_CONFIDENCE,
    REPORT_CONFIDENCE,
    RuleQuestion,
)
from sqlfim.analysis.rules import rules
from sqlfim.analysis.runs import RunFamily
from sqlfim.analysis.streams import StreamFamily
from sqlfim.errors import ParameterError
from sqlfim.parameters import Items, Share, labels, whole
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import step
from sqlfim.store.store import Store

if TYPE_CHECKING:
    import pandas as pd

    from sqlfim.analysis.report import Subject
    from sqlfim.streaming.record import StreamRecord


class Results(ABC):
    """The verbs that runs and streams share."""

    store: Store

    @abstractmethod
    def summary(self) -> str:
        """What was found, and how far it can be trusted."""

    @property
    @abstractmethod
    def _family(self) -> Family: ...

    @abstractmethod
    def _subject(self) -> "Subject": ...

    def itemsets(
        self,
        *,
        closed: bool = False,
        maximal: bool = False,
        generators: bool = False,
        contains: Items | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        segment: str | None = None,
    ) -> DuckDBPyRelation:
        """The itemsets, the most frequent first. The options are those of `sqlfim itemsets`."""
        asked = {"closed": closed, "maximal": maximal, "generators": generators}
        if sum(map(bool, asked.values())) > 1:
            raise ParameterError("Give at most one of --closed, --maximal and --generators.")
        whole(min_size, "--min-size")
        whole(max_size, "--max-size")
        kind = next(filter(asked.get, asked), None)
        return itemsets(self._family, kind, labels(contains), (min_size, max_size), segment)

    def rules(
        self,
        *,
        min_confidence: Share = MIN_CONFIDENCE,
        min_lift: float | str | None = None,
        antecedent: Items | None = None,
        consequent: Items | None = None,
        max_consequent: int | None = None,
        non_redundant: bool = False,
        significant: bool = False,
        alpha: Share = ALPHA,
        sort: str = "lift",
        segment: str | None = None,
        max_rules: int = MAX_RULES,
    ) -> DuckDBPyRelation:
        """Association rules with their measures. The options are those of `sqlfim rules`."""
        question = RuleQuestion.of(
            min_confidence=min_confidence,
            min_lift=min_lift,
            antecedent=antecedent,
            consequent=consequent,
            max_consequent=max_consequent,
            non_redundant=non_redundant,
            significant=significant,
            alpha=alpha,
            sort=sort,
            max_rules=max_rules,
        )
        return rules(self._family, question, segment)

    def recommend(
        self,
        items: Any,
        *,
        min_confidence: Share = 0,
        min_lift: float | str | None = None,
        sort: str = "confidence",
        segment: str | None = None,
        limit: int | None = None,
        **options: Any,
    ) -> DuckDBPyRelation:
        """Items that a basket lacks, ranked, each with the best rule that leads to it.

        `items` is one basket, such as `["milk", "eggs"]`, or many: a list of lists, a table or a
        `Path`, read with the `options` of `load`. `limit` is for each basket.
        """
        from sqlfim.analysis.recommendations import recommend

        question = RuleQuestion.of(min_confidence=min_confidence, min_lift=min_lift, sort=sort)
        whole(limit, "--limit", 0)
        return recommend(self._family, items, options, question, segment, limit)

    def report(
        self, output: File, *, min_confidence: Share = REPORT_CONFIDENCE, segment: str | None = None
    ) -> Path:
        """Write one HTML file that works offline: the top items, the rules and their charts."""
        from sqlfim.analysis.report import page

        question = RuleQuestion.of(min_confidence=min_confidence, max_consequent=1)
        family = self._family
        with replacing(self.store, output) as draft:
            draft.write_text(page(self._subject(), family, question, segment), "utf-8")
        return Path(output).expanduser()

    def to_mlxtend(self, *, segment: str | None = None) -> "pd.DataFrame":
        """The pandas frame of `support` and `itemsets` that mlxtend's `association_rules` takes."""
        return for_mlxtend(self._family, segment)

    def _repr_html_(self) -> str:
        from sqlfim.analysis.report import card

        return card(self.summary(), self.itemsets)


class RunResults(Results):
    """The part of `Run` that reads its itemsets."""

    record: RunRecord

    @property
    def _family(self) -> Family:
        RunRecord.find(self.store, self.record.run_id)  # which refuses one that has been dropped
        return self._kept_family

    @cached_property
    def _kept_family(self) -> Family:
        from sqlfim.api.mining import select  # which imports this module

        return RunFamily(self.store, self.record, select)

    def _subject(self) -> "Subject":
        from sqlfim.analysis.report import Subject

        record, store = self.record, self.store
        segments = store.rows(step("store/run_segments", run_id=record.run_id))
        sizes = {"baskets": record.baskets, "sample_size": record.sample_size}
        sampling = {} if record.method == "exact" else record.settings["sampling"]
        return Subject(
            title=record.dataset,
            kind=f"Run {record.run_id}",
            summary=self.summary(),
            settings=sizes | record.settings["question"] | sampling,
            segments=segments if "by" in record.settings["question"] else [],
            iterations=store.relation(step("sampling/iterations", run_id=record.run_id)),
        )


class StreamResults(Results):
    """The part of `Stream` that reads its present itemsets."""

    name: str
    _folds_case: bool

    @property
    @abstractmethod
    def record(self) -> "StreamRecord":
        """Its catalog row, unless it has been dropped."""

    @property
    @abstractmethod
    def estimated(self) -> bool:
        """Whether counts are estimates, each over a window of its own."""

    @abstractmethod
    def settings(self) -> dict[str, object]:
        """What a report says of the stream."""

    @abstractmethod
    def history(self) -> DuckDBPyRelation:
        """Supports over time, as (batch, items, support)."""

    @property
    def _family(self) -> Family:
        return StreamFamily(self.store, self.record.name, self.estimated, self._folds_case)

    def _subject(self) -> "Subject":
        from sqlfim.analysis.report import Subject

        return Subject(self.name, "Stream", self.summary(), self.settings(), history=self.history())
