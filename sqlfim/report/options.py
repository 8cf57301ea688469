"""What a report is asked to show. The command line reads this without loading DuckDB."""

from dataclasses import dataclass
from fractions import Fraction

from sqlfim.analysis.questions import Segmented, confidence


@dataclass(frozen=True)
class ReportQuestion(Segmented):
    """Which rules a report has."""

    min_confidence: Fraction = confidence("0.1")
