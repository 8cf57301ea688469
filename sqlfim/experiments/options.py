"""The options of experiments. The command line reads this without loading DuckDB."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from numbers import Real

from sqlfim import kinds
from sqlfim.errors import ParameterError
from sqlfim.options import Options, option

DEMO_BASKETS = 6_000_000
MAX_LENGTH, MAX_ITEMS = 1000, 10_000_000


def _mean_length(value: object, flag: str) -> float:
    if not (isinstance(value, Real) and 1 <= float(value) <= MAX_LENGTH):
        raise ParameterError(f"{flag} is a number from 1 to {MAX_LENGTH:,}, not {value!r}.")
    return float(value)


_LENGTH = kinds.Kind(_mean_length, float, "N")
_quest = partial(option, panel="Quest")


@dataclass(frozen=True)
class Shape(Options):
    """The shape of baskets that are made as IBM's Quest generator makes them."""

    items: int = _quest(kinds.COUNT, "The number of items.", 1000)
    length: float = _quest(_LENGTH, "A basket's mean length.", 10)
    max_length: int | None = _quest(kinds.COUNT, "The longest basket.")
    patterns: int = _quest(kinds.COUNT, "The number of patterns.", 2000)
    pattern_length: float = _quest(_LENGTH, "A pattern's mean length.", 4)

    def __post_init__(self) -> None:
        if max(self.items, self.patterns) > MAX_ITEMS:
            raise ParameterError(f"--items and --patterns are at most {MAX_ITEMS:,}.")


@dataclass(frozen=True)
class Generation(Options):
    """The dataset that `generate` makes."""

    name: str | None = option(kinds.TEXT, "The new dataset's name.", metavar="NAME")
    scale: str | None = option(kinds.TEXT, "Make whole shuffled copies of this.", metavar="DATASET")
    seed: int = option(kinds.COUNT_OR_ZERO, "The same seed repeats the data.", 0)
    replace: bool = option(kinds.FLAG, "Replace a dataset of that name.", False)


@dataclass(frozen=True)
class Judging(Options):
    """How `evaluate` and `oracle` compare samples with the exact answer."""

    against: int | None = option(
        kinds.COUNT, "An exact run that reaches low enough, to spare mining one.", metavar="ID"
    )
    iterations: bool = option(kinds.FLAG, "A row for each of VISTA's iterations.", False)
    trials: int = option(kinds.COUNT, "The draws that must all pass.", 5)
    seed: int = option(kinds.COUNT_OR_ZERO, "The first draw's seed.", 0)


@dataclass(frozen=True)
class Profiling(Options):
    """What `profile` shows besides the numbers of itemsets."""

    epsilon: Fraction | None = option(
        kinds.SHARE, "Mark the supports that are hard to sample with this error.", metavar="E"
    )

    def __post_init__(self) -> None:
        if self.epsilon == 1:
            raise ParameterError("--epsilon must be above 0 and below 1.")
