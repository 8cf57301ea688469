"""What a report is asked to show. The command line reads this without loading DuckDB."""

from dataclasses import dataclass
from enum import StrEnum, auto
from fractions import Fraction

from sqlfim import kinds
from sqlfim.analysis.questions import confidence
from sqlfim.options import Options, option

#: Findings read every basket. Past this many, that would undo what a sampled run saved.
MOST_BASKETS_FOR_FINDINGS = 20_000_000


@dataclass(frozen=True)
class ReportQuestion(Options):
    """Which rules and segments a report has."""

    min_confidence: Fraction = confidence("0.1")
    segment: tuple[str, ...] = option(
        kinds.Kind(kinds.texts, list[str], "NAME"),
        "Only this segment of a --by run; '' is that of missing values. Repeatable.",
        (),
    )
    findings: bool | None = option(
        kinds.FLAG,
        "Open with findings, which read every basket. By default it does, "
        f"but not for a sample of over {MOST_BASKETS_FOR_FINDINGS:,} baskets.",
    )


class Chart(StrEnum):
    """What `plot` can draw."""

    rules = auto()
    items = auto()
    combinations = auto()
    convergence = auto()
    history = auto()
