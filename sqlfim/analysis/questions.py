"""What can be asked of a result. The command line reads this without loading DuckDB."""

from dataclasses import dataclass
from enum import StrEnum, auto
from fractions import Fraction
from typing import Any

from sqlfim.errors import ParameterError
from sqlfim.parameters import choice, labels, share, whole

MIN_CONFIDENCE = 0.5
REPORT_CONFIDENCE = 0.1
ALPHA = 0.05
MAX_RULES = 10_000_000


class Measure(StrEnum):
    """A rule's columns, in order. Each but `count` is a macro in the file, of the same name."""

    count = auto()  # type: ignore[assignment]
    support = auto()
    antecedent_support = auto()
    consequent_support = auto()
    confidence = auto()
    lift = auto()
    leverage = auto()
    conviction = auto()
    zhangs_metric = auto()
    jaccard = auto()
    certainty = auto()
    kulczynski = auto()
    cosine = auto()
    imbalance_ratio = auto()
    p_value = auto()

    @property
    def sql(self) -> str:
        """Its value, from a rule's counts."""
        return "count" if self == "count" else f"sqlfim_store.{self}(xy, x, y, n)"

    @property
    def best_first(self) -> str:
        return self.sql + (" ASC" if self in ("imbalance_ratio", "p_value") else " DESC")


@dataclass(frozen=True)
class RuleQuestion:
    """Which rules are wanted, and in what order."""

    min_confidence: Fraction = Fraction(0)
    min_lift: Fraction | None = None
    antecedent: tuple[str, ...] = ()
    consequent: tuple[str, ...] = ()
    max_consequent: int | None = None
    non_redundant: bool = False
    significant: bool = False
    alpha: Fraction = Fraction(str(ALPHA))
    sort: Measure = Measure.lift
    max_rules: int = MAX_RULES

    def __post_init__(self) -> None:
        whole(self.max_consequent, "--max-consequent", max(len(self.consequent), 1))
        whole(self.max_rules, "--max-rules")
        if both := set(self.antecedent) & set(self.consequent):
            raise ParameterError(f"{min(both)!r} cannot be on both sides of a rule.")

    @classmethod
    def of(cls, **given: Any) -> "RuleQuestion":
        """From options as a user gives them."""
        readers: dict[str, Any] = {
            "min_confidence": lambda value: share(value, "--min-confidence", zero=True),
            "alpha": lambda value: share(value, "--alpha"),
            "sort": lambda value: choice(Measure, value, "--sort"),
            "min_lift": _lift,
            "antecedent": labels,
            "consequent": labels,
        }
        return cls(
            **{
                name: readers[name](value) if name in readers else value
                for name, value in given.items()
                if value is not None
            }
        )


def _lift(value: object) -> Fraction:
    try:
        if 0 <= float(str(value)) <= 1e12:
            return Fraction(str(value))
    except ValueError:
        pass
    raise ParameterError(f"--min-lift is a number from 0 to 10^12, such as 1.5, not {value!r}.")
