"""The options of generated data. The command line reads this without loading DuckDB."""

from dataclasses import dataclass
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
