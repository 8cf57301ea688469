"""What can be asked of a result. The command line reads this without loading DuckDB."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto
from fractions import Fraction

from sqlfim import kinds
from sqlfim.errors import ParameterError
from sqlfim.options import Options, option

#: A higher lift than this cannot occur, and would overflow in its products with counts.
MAX_LIFT = 10**12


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


def _lift(value: object, flag: str) -> Fraction:
    with suppress(ValueError):
        if 0 <= (lift := kinds.fraction(value)) <= MAX_LIFT:
            return lift
    raise ParameterError(f"{flag} is a number from 0 to 10^12, such as 1.5, not {value!r}.")


def confidence(default: str) -> Fraction:
    """The option `min_confidence`, whose default depends on what the rules are for."""
    help = "The least confidence, as 0.5 or 50%."
    return option(kinds.SHARE_OR_ZERO, help, Fraction(default), metavar="C")  # type: ignore[no-any-return]


def _sort(default: Measure) -> Measure:
    help = f"Best first by one of: {', '.join(Measure)}."
    return option(kinds.one_of(Measure), help, default, metavar="MEASURE")  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Segmented(Options):
    """What every question about a result has: the segment that it is about."""

    segment: str | None = option(
        kinds.TEXT, "One segment of a --by run; '' is that of missing values.", metavar="NAME"
    )


@dataclass(frozen=True)
class ItemsetQuestion(Segmented):
    """Which of a result's itemsets are wanted."""

    closed: bool = option(kinds.FLAG, "No superset has the same count.", False)
    maximal: bool = option(kinds.FLAG, "No superset is frequent.", False)
    generators: bool = option(kinds.FLAG, "No subset has the same count.", False)
    contains: tuple[str, ...] = option(kinds.ITEMS, "With all of these items.", ())
    min_size: int | None = option(kinds.COUNT, "With at least this many items.")
    max_size: int | None = option(kinds.COUNT, "With at most this many items.")

    def __post_init__(self) -> None:
        if self.closed + self.maximal + self.generators > 1:
            raise ParameterError("Give at most one of --closed, --maximal and --generators.")

    @property
    def kind(self) -> str | None:
        kinds = ("closed", "maximal", "generators")
        return next((kind for kind in kinds if getattr(self, kind)), None)


@dataclass(frozen=True)
class RuleQuestion(Segmented):
    """Which rules are wanted, and in what order."""

    min_confidence: Fraction = confidence("0.5")
    min_lift: Fraction | None = option(
        kinds.Kind(_lift, str, "L"), "The least lift; above 1, items attract."
    )
    antecedent: tuple[str, ...] = option(kinds.ITEMS, "With all of these on the left.", ())
    consequent: tuple[str, ...] = option(kinds.ITEMS, "With all of these on the right.", ())
    max_consequent: int | None = option(kinds.COUNT, "At most N items on the right.")
    non_redundant: bool = option(
        kinds.FLAG, "Drop a rule that a simpler one matches or beats.", False
    )
    significant: bool = option(
        kinds.FLAG, "Drop what chance explains, given the number of rules.", False
    )
    alpha: Fraction = option(
        kinds.SHARE, "The level of --significant, over all rules.", Fraction(1, 20), metavar="A"
    )
    sort: Measure = _sort(Measure.lift)
    max_rules: int = option(kinds.COUNT, "Refuse a larger answer.", 10_000_000)

    def __post_init__(self) -> None:
        if self.max_consequent is not None:
            kinds.whole_number(self.max_consequent, "--max-consequent", len(self.consequent))
        if both := set(self.antecedent) & set(self.consequent):
            raise ParameterError(f"{min(both)!r} cannot be on both sides of a rule.")


@dataclass(frozen=True)
class RecommendQuestion(RuleQuestion):
    """The rules that a recommendation may rest on."""

    min_confidence: Fraction = confidence("0")
    sort: Measure = _sort(Measure.confidence)
