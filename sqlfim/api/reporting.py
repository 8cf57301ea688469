"""`report` and `plot`, and the way in which a notebook shows a run or a stream."""

from abc import abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sqlfim.analysis.files import File, replacing
from sqlfim.api.results import Results
from sqlfim.kinds import Columns, Share, choice
from sqlfim.report.options import Chart, ReportQuestion
from sqlfim.store.runs import RunRecord

# The rest of `report` is imported when it is used, since Jinja, SciPy and Plotly are slow to load.
if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from sqlfim.report.contents import Contents
    from sqlfim.report.pages import Page
    from sqlfim.report.streams import Streamed


class Reporting(Results):
    """The part of a run or a stream that shows it as a page, or as a chart."""

    @abstractmethod
    def _contents(self, question: ReportQuestion) -> "Contents": ...

    def report(
        self,
        output: File | None = None,
        *,
        min_confidence: Share | None = None,
        segment: Columns | None = None,
        findings: bool | None = None,
    ) -> "Path | Page":
        """Write one HTML file that works offline, for a reader to explore the results in.

        Without a file, it gives the page itself, which a notebook shows inline.
        """
        from sqlfim.report.pages import Page, html_of

        question = ReportQuestion.among(locals())
        if output is None:
            return Page(html_of(self._contents(question)))
        with replacing(self.store, output) as draft:
            draft.write_text(html_of(self._contents(question)), "utf-8")
        return Path(output).expanduser()

    def plot(
        self,
        chart: str = "rules",
        *,
        min_confidence: Share | None = None,
        segment: str | None = None,
    ) -> "Figure":
        """One chart as a Plotly figure: `rules`, `items`, `combinations`, a sampled run's
        `convergence` or a stream's `history`. Of a run's segments, it is the largest by default.
        """
        from sqlfim.report.plots import figure

        question = replace(ReportQuestion.among(locals()), findings=False)
        wanted = choice(Chart, chart, "The chart")
        return figure(self._contents(question), wanted)

    def _repr_html_(self) -> str:
        from sqlfim.report.pages import card

        return card(self.summary(), self.itemsets)


class RunReporting(Reporting):
    """What a page says of a run."""

    record: RunRecord

    def _contents(self, question: ReportQuestion) -> "Contents":
        from sqlfim.report.runs import run_contents

        return run_contents(self._family, self.record, self.summary(), question)


class StreamReporting(Reporting):
    """What a page says of a stream."""

    def _contents(self, question: ReportQuestion) -> "Contents":
        from sqlfim.report.streams import stream_contents

        return stream_contents(cast("Streamed", self), self._family, question)
