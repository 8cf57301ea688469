"""What a stream is asked to keep, as a frozen and validated value."""

import math
import re
from dataclasses import asdict, dataclass
from datetime import timedelta
from fractions import Fraction
from functools import partial
from typing import Any, Self

from sqlfim import kinds
from sqlfim.errors import ConflictError, ParameterError
from sqlfim.ingest.durations import SECONDS_IN
from sqlfim.options import Options, flag, option

#: Lower than a run's limit, since a stream keeps tens of numbers for each itemset.
MAX_ITEMSETS = 1_000_000
KEEP_EVENTS = 100_000
#: δ and ε of the Chernoff bounds that size CBSW's and the adaptive window.
DELTA = EPSILON = 0.05

#: Without a fixed window, a stream keeps at least this many baskets. With one, this many windows.
LEAST_HISTORY, WINDOWS_KEPT = 10_000, 4
#: Why a stream takes none of the options that only `load` has.
ITEMS_ALONE = (
    "A stream holds items alone: it has no values, names, categories or ranges. Give a column of "
    "names or of categories as --item, or load the source as a dataset."
)

TICKS_A_SECOND = 10**6
_MAX_TICKS = 2**58
#: Limits on what is kept. They may change when a stream is reopened.
_ADJUSTABLE = ("max_itemsets", "keep_events")


@dataclass(frozen=True)
class Span:
    """A number of baskets, or a duration in microseconds."""

    ticks: int
    timed: bool = False

    @classmethod
    def of(cls, value: object, option: str) -> Self:
        text = f"{value.total_seconds():f}s" if isinstance(value, timedelta) else str(value)
        found = re.fullmatch(r"(\d+)|(\d+(?:\.\d+)?) ?(w|d|h|min|s)", text.strip().lower())
        ticks = found and int(
            found[1] or Fraction(found[2]) * SECONDS_IN[found[3]] * TICKS_A_SECOND
        )
        if not found or not ticks or ticks > _MAX_TICKS:
            named = "adaptive, cbsw, " if option == "--window" else ""
            raise ParameterError(
                f"{option} is {named}a number of baskets (50000) or a duration "
                f"(30s, 15min, 12h, 7d, 4w), not {text!r}."
            )
        return cls(ticks, bool(found[3]))

    def __str__(self) -> str:
        if not self.timed:
            return str(self.ticks)
        for unit, seconds in SECONDS_IN.items():
            if unit != "w" and self.ticks % (seconds * TICKS_A_SECOND) == 0:
                return f"{self.ticks // (seconds * TICKS_A_SECOND)}{unit}"
        return f"{self.ticks / TICKS_A_SECOND:f}s"


def _span(value: object, flag: str) -> str:
    return str(Span.of(value, flag))


def _window(value: object, flag: str) -> str:
    return str(value) if str(value) in ("adaptive", "cbsw") else _span(value, flag)


_kept = partial(option, panel="What is kept")


@dataclass(frozen=True)
class Settings(Options):
    """A stream's threshold and window, and how much it retains."""

    min_support: Fraction = option(kinds.SHARE, "The least share of baskets, as 0.01 or 1%.")
    window: str = option(
        kinds.Kind(_window, str, "WINDOW"),
        "adaptive, cbsw, a number of baskets, or a duration (7d) by --time.",
        "adaptive",
    )
    max_size: int | None = option(kinds.COUNT, "At most this many items in an itemset.")
    history: str | None = _kept(
        kinds.Kind(_span, str, "SPAN"), "The baskets kept for `sqlfim trends` (four windows)."
    )
    time: str | None = option(kinds.COLUMN, "Holds the basket's time.")
    where: str | None = option(kinds.SQL, "Read only the rows that pass this condition.")
    fold_case: bool = option(kinds.FLAG, "Merge labels that differ only in case.", False)
    max_itemsets: int = _kept(kinds.COUNT, "Skip a larger answer.", MAX_ITEMSETS)
    keep_events: int = _kept(kinds.COUNT, "Keep this many of the latest events.", KEEP_EVENTS)

    def __post_init__(self) -> None:
        window, history = self.span or Span(1), self.retained
        if history.timed != window.timed or history.ticks < window.ticks:
            kind = "a duration" if window.timed else "a number of baskets"
            raise ParameterError(f"--history must be {kind}, and no shorter than the window.")

    @property
    def span(self) -> Span | None:
        """The length of a fixed window."""
        return None if self.window in ("adaptive", "cbsw") else Span.of(self.window, "--window")

    @property
    def timed(self) -> bool:
        return self.retained.timed

    @property
    def chernoff(self) -> float:
        """The baskets that tell a support of θ from one of (1 ± ε)θ, but for a chance of δ."""
        support = float(self.min_support)
        return 2 * math.log(1 / DELTA) * (1 - support) / (EPSILON**2 * support)

    @property
    def retained(self) -> Span:
        """How far back baskets are kept."""
        if self.history:
            return Span.of(self.history, "--history")
        if window := self.span:
            return Span(WINDOWS_KEPT * window.ticks, window.timed)
        return Span(min(max(round(self.chernoff), LEAST_HISTORY), _MAX_TICKS))

    def stored(self) -> dict[str, Any]:
        return asdict(self) | {"min_support": str(self.min_support)}

    def reopened(self, name: str, **given: Any) -> Self:
        """These settings with new limits. Any other difference is refused."""
        given = {key: value for key, value in given.items() if value is not None}
        wanted = self.of(**self.stored() | {"history": None} | given)
        differences = [
            f"{flag(key)} is {_shown(getattr(self, key))}, not {_shown(getattr(wanted, key))}"
            for key in given
            if key not in _ADJUSTABLE and getattr(self, key) != getattr(wanted, key)
        ]
        if differences:
            raise ConflictError(
                f"The stream {name!r} has other settings: {'; '.join(differences)}. "
                "Use its own, choose another --name, or drop it first."
            )
        return self.of(**self.stored() | given)


@dataclass(frozen=True)
class FeedOptions(Options):
    """How a whole source goes into a stream."""

    batch_size: int = option(kinds.COUNT, "The baskets between one answer and the next.", 1000)
    again: bool = option(kinds.FLAG, "Add all of each file, even what the stream has.", False)


@dataclass(frozen=True)
class TrendOptions(Options):
    rare: Fraction | None = option(
        kinds.SHARE, "Supports under this are rare. By default, half the minimum support."
    )


def _shown(value: object) -> str:
    if isinstance(value, Fraction):
        return f"{float(value):.10g}"
    if isinstance(value, bool):
        return "on" if value else "off"
    return "not set" if value is None else str(value)
