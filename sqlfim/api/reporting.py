"""`report`, and the way in which a notebook shows a run or a stream."""

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyRelation

from sqlfim.analysis.files import File, replacing
from sqlfim.analysis.questions import RuleQuestion
from sqlfim.api.results import Results
from sqlfim.kinds import Share
from sqlfim.report.options import ReportQuestion
from sqlfim.store.runs import RunRecord
from sqlfim.store.steps import step

if TYPE_CHECKING:
    from sqlfim.report.building import Subject


class Reporting(Results):
    """The part of a run or a stream that shows it as a page."""

    @abstractmethod
    def _subject(self) -> "Subject": ...

    def report(
        self, output: File, *, min_confidence: Share | None = None, segment: str | None = None
    ) -> Path:
        """Write one HTML file that works offline: the top items, the rules and their charts."""
        from sqlfim.report.building import page

        asked = ReportQuestion.among(locals())
        question = RuleQuestion.of(min_confidence=asked.min_confidence, max_consequent=1)
        family = self._family
        with replacing(self.store, output) as draft:
            draft.write_text(page(self._subject(), family, question, asked.segment), "utf-8")
        return Path(output).expanduser()

    def _repr_html_(self) -> str:
        from sqlfim.report.building import card

        return card(self.summary(), self.itemsets)


class RunReporting(Reporting):
    """What a page says of a run."""

    record: RunRecord

    def _subject(self) -> "Subject":
        from sqlfim.report.building import Subject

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


class StreamReporting(Reporting):
    """What a page says of a stream."""

    name: str

    @abstractmethod
    def settings(self) -> dict[str, object]:
        """The stream's settings, and how far it has come."""

    @abstractmethod
    def history(self) -> DuckDBPyRelation:
        """Supports over time, as (batch, items, support)."""

    def _subject(self) -> "Subject":
        from sqlfim.report.building import Subject

        return Subject(self.name, "Stream", self.summary(), self.settings(), history=self.history())
