"""What can be asked of a result. The command line reads this without loading DuckDB."""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum, auto
from fractions import Fraction
from functools import partial
from typing import Any

from sqlfim import kinds
from sqlfim.errors import ParameterError
from sqlfim.options import Options, option

#: A higher lift than this cannot occur, and would overflow in its products with counts.
MAX_LIFT = 10**12
MAX_RULES = 10_000_000
#: How long `--fill` makes a list, unless a limit is given.
FILLED_LENGTH = 10
#: How the warning begins that a question about all segments gets, if some were skipped.
SKIPPED_WARNING = "These rows leave out"

_sides = partial(option, panel="Sides")
_chance = partial(option, panel="Redundancy and chance")


class Measure(StrEnum):
    """A rule's columns, in order. Each but `count` and `value` is a macro in the file too."""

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
    worth = "value"  # Every member of an enum has a `value` already.

    @property
    def sql(self) -> str:
        """How to compute it from a rule's counts."""
        return self if self in ("count", "value") else f"sqlfim_store.{self}(xy, x, y, n)"

    @property
    def best_first(self) -> str:
        return self.sql + (" ASC" if self in ("imbalance_ratio", "p_value") else " DESC")


class ItemsetOrder(StrEnum):
    """The columns that itemsets can be sorted by."""

    count = auto()  # type: ignore[assignment]
    support = auto()
    size = auto()
    worth = "value"


def _lift(value: object, flag: str) -> Fraction:
    with suppress(ValueError):
        if 0 <= (lift := kinds.fraction(value)) <= MAX_LIFT:
            return lift
    raise ParameterError(f"{flag} is a number from 0 to 10^12, such as 1.5, not {value!r}.")


def confidence(default: str) -> Any:
    """The option `min_confidence`, whose default depends on what the rules are for."""
    help = "The least confidence, as 0.5 or 50%."
    return option(kinds.SHARE_OR_ZERO, help, Fraction(default), metavar="C")


def _sort(default: Measure) -> Any:
    help = f"Best first by one of: {', '.join(Measure)}."
    return option(kinds.one_of(Measure), help, default, metavar="MEASURE")


@dataclass(frozen=True)
class Segmented(Options):
    """What every question about a result has: the segment that it is about."""

    segment: str | None = option(
        kinds.TEXT, "One segment of a --by run; '' is that of missing values.", metavar="NAME"
    )


@dataclass(frozen=True)
class ItemsetQuestion(Segmented):
    """Which of a result's itemsets are wanted, and in what order."""

    closed: bool = option(kinds.FLAG, "No superset has the same count.", False)
    maximal: bool = option(kinds.FLAG, "No superset is frequent.", False)
    generators: bool = option(kinds.FLAG, "No subset has the same count.", False)
    contains: tuple[str, ...] = option(kinds.ITEMS, "With all of these items.", ())
    contains_any: tuple[str, ...] = option(kinds.ITEMS, "With at least one of these items.", ())
    min_size: int | None = option(kinds.COUNT, "With at least this many items.")
    max_size: int | None = option(kinds.COUNT, "With at most this many items.")
    sort: ItemsetOrder = option(
        kinds.one_of(ItemsetOrder), "Highest first by this column.", ItemsetOrder.count
    )

    def __post_init__(self) -> None:
        if self.closed + self.maximal + self.generators > 1:
            raise ParameterError("Give at most one of --closed, --maximal and --generators.")

    @property
    def kind(self) -> str | None:
        """Which of `closed`, `maximal` and `generators` is asked for, if any."""
        return next((on for on in ("closed", "maximal", "generators") if getattr(self, on)), None)


@dataclass(frozen=True)
class RuleStrength(Segmented):
    """How strong a rule must be, and what makes one better than another."""

    min_confidence: Fraction = confidence("0.5")
    min_lift: Fraction | None = option(
        kinds.Kind(_lift, str, "L"), "The least lift; above 1, items attract."
    )
    min_count: int | None = option(kinds.COUNT, "The least number of baskets with both sides.")
    sort: Measure = _sort(Measure.lift)


@dataclass(frozen=True)
class RuleQuestion(RuleStrength):
    """Which rules are wanted, and in what order."""

    antecedent: tuple[str, ...] = _sides(kinds.ITEMS, "With all of these on the left.", ())
    antecedent_any: tuple[str, ...] = _sides(
        kinds.ITEMS, "With at least one of these on the left.", ()
    )
    max_antecedent: int | None = _sides(kinds.COUNT, "At most N items on the left.")
    consequent: tuple[str, ...] = _sides(kinds.ITEMS, "With just these on the right.", ())
    consequent_any: tuple[str, ...] = _sides(kinds.ITEMS, "With one of these on the right.", ())
    max_consequent: int | None = _sides(
        kinds.COUNT, "At most N items on the right, where others may then join those named."
    )
    non_redundant: bool = _chance(
        kinds.FLAG, "Drop a rule that a simpler one matches or beats.", False
    )
    significant: bool = _chance(
        kinds.FLAG, "Drop what chance explains, given the number of rules.", False
    )
    productive: bool = _chance(
        kinds.FLAG, "Keep a rule only if every item on its left adds significantly.", False
    )
    alpha: Fraction = _chance(
        kinds.SHARE, "The level of those two tests, over all rules.", Fraction(1, 20), metavar="A"
    )
    max_rules: int = option(kinds.COUNT, "Refuse a larger answer.", MAX_RULES)

    def __post_init__(self) -> None:
        if self.max_antecedent is not None:
            kinds.whole_number(self.max_antecedent, "--max-antecedent", len(self.antecedent))
        if self.max_consequent is not None:
            kinds.whole_number(self.max_consequent, "--max-consequent", self._named_on_right)
        if both := set(self.antecedent) & set(self.consequent):
            raise ParameterError(f"{min(both)!r} cannot be on both sides of a rule.")
        if both := set(self.consequent) & set(self.consequent_any):
            raise ParameterError(f"Give {min(both)!r} to --consequent or --consequent-any alone.")

    @property
    def longest_consequent(self) -> int | None:
        """Where items are named for the right side, no other joins them unless it is let in."""
        return self.max_consequent or self._named_on_right or None

    @property
    def _named_on_right(self) -> int:
        return len(self.consequent) + (1 if self.consequent_any else 0)


@dataclass(frozen=True)
class RecommendQuestion(RuleStrength):
    """What a recommendation may rest on."""

    min_confidence: Fraction = confidence("0")
    sort: Measure = _sort(Measure.confidence)
    fill: bool = option(
        kinds.FLAG, f"Top each list up with best sellers, to --limit or {FILLED_LENGTH}.", False
    )
