"""What a run is asked for: which itemsets, and how to sample them."""

import math
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import partial
from typing import Any, Self

from sqlfim import kinds
from sqlfim.errors import ParameterError
from sqlfim.options import Options, flag, option

MAX_ITEMSETS = 10_000_000
#: A run with no threshold chooses one that gives about this many combinations.
AIMED_ITEMSETS = 1000
#: One long basket in a tiny segment would otherwise make all of its subsets frequent.
LEAST_SEGMENT_COUNT = 2
#: The level of the items themselves, as opposed to a column of categories.
ITEM_LEVEL = "item"
#: The least ε and δ. A run that needs less is better exact, and the rule's floats would fail it.
LEAST_ERROR = Fraction(1, 10**12)
#: A seed that is not given is drawn from below this, to be short enough to type again.
SEEDS = 10**9

WHICH, SAMPLING, RELAXED, VISTA = "Which itemsets", "Sampling", "Relaxed", "VISTA"
_baskets = partial(option, panel="Which baskets")
_LEVELS = kinds.Kind(kinds.texts, list[str], "LEVEL")
_EXPRESSIONS = kinds.Kind(kinds.texts, list[str], "SQL")
_which = partial(option, panel=WHICH)
_sampling = partial(option, panel=SAMPLING)
_vista = partial(option, panel=VISTA)


class Method(StrEnum):
    exact = "exact"
    certified = "certified"
    vista = "vista"
    relaxed = "relaxed"


class Only(StrEnum):
    closed = "closed"
    maximal = "maximal"


def least_count(support: Fraction | float, baskets: int) -> int:
    """The lowest count that reaches `support` among `baskets`."""
    return max(1, math.ceil(Fraction(support) * int(baskets)))


@dataclass(frozen=True)
class Question(Options):
    """Which itemsets a run is to find, and in which baskets. It may leave the threshold open."""

    min_support: Fraction | None = option(
        kinds.SHARE, "The least share of baskets, as 0.01, 1% or 1/100."
    )
    min_count: int | None = option(kinds.COUNT, "The least number of baskets.")
    top_k: int | None = option(kinds.COUNT, "The K most frequent itemsets, and ties.", metavar="K")
    min_size: int | None = _which(
        kinds.COUNT, "Count and show only itemsets this large. Their subsets are kept for rules."
    )
    max_size: int | None = _which(kinds.COUNT, "At most this many items in an itemset.")
    only: Only | None = _which(kinds.one_of(Only), "Only these, without listing all.")
    include: tuple[str, ...] = _which(kinds.ITEMS, "Only itemsets with all of these items.", ())
    exclude: tuple[str, ...] = _which(kinds.ITEMS, "Leave these items out.", ())
    level: tuple[str, ...] = _which(
        _LEVELS, "Mine this category column, or `item`. Repeat it to mine across levels.", ()
    )
    no_value: bool = _which(kinds.FLAG, "Do not add up the itemsets' values.", False)
    max_itemsets: int = _which(kinds.COUNT, "Refuse a larger answer.", MAX_ITEMSETS)
    where: str | None = _baskets(kinds.SQL, "Only baskets whose kept columns pass this.")
    by: tuple[str, ...] = _baskets(
        _EXPRESSIONS, "Mine each value of a kept column or an expression apart. It may repeat.", ()
    )
    min_baskets: int | None = _baskets(
        kinds.COUNT, "Leave out segments with fewer baskets. By default, 2 / --min-support."
    )

    @property
    def has_threshold(self) -> bool:
        return bool(self.min_support or self.min_count or self.top_k)

    def __post_init__(self) -> None:
        if sum(given is not None for given in (self.min_support, self.min_count, self.top_k)) > 1:
            raise ParameterError("Give only one of --min-support, --min-count and --top-k.")
        if self.min_baskets and not self.by:
            raise ParameterError("--min-baskets leaves out small segments, so it goes with --by.")
        if self.max_size and (self.min_size or 1) > self.max_size:
            raise ParameterError("--max-size is smaller than --min-size.")
        if self.top_k and self.only:
            raise ParameterError(
                f"--top-k ranks all itemsets: leave out --only, then list --{self.only} itemsets."
            )
        if both := set(self.include) & set(self.exclude):
            raise ParameterError(f"{min(both)!r} is both included and excluded.")
        if self.max_size and len(self.include) > self.max_size:
            raise ParameterError("--max-size is smaller than the number of --include items.")


#: The options in these panels of the help belong to one method alone.
_METHOD_OF_PANEL: dict[str | None, Method] = {RELAXED: Method.relaxed, VISTA: Method.vista}
_WHY_NOT_SAMPLED = {
    "top_k": "its threshold would depend on the sample",
    "only": "sampling needs the whole family; list closed or maximal itemsets afterwards",
    "by": "each segment needs a sample of its own; mine them one at a time with --where",
}


@dataclass(frozen=True)
class Sampling(Options):
    """How a sampled run draws and when it stops."""

    method: Method | None = _sampling(
        kinds.one_of(Method), "By default exact, or certified with --epsilon."
    )
    epsilon: Fraction = _sampling(
        kinds.SHARE, "The relative error allowed in a support.", Fraction(1, 10), metavar="E"
    )
    delta: Fraction = _sampling(
        kinds.SHARE, "The chance of failure allowed.", Fraction(1, 100), metavar="D"
    )
    seed: int | None = _sampling(kinds.COUNT_OR_ZERO, "The same seed repeats the result.")
    verify: bool = _sampling(kinds.FLAG, "Make the answer exact, on all the data.", False)
    sample_size: int | None = option(
        kinds.COUNT, "The size of the one sample. By default, the LT bound.", panel=RELAXED
    )
    samplets: int = _vista(kinds.COUNT, "A samplet is the LT bound over K.", 1000, metavar="K")
    warm_up: int = _vista(kinds.COUNT, "Iterations before stability is tested.", 20)
    stable_for: int = _vista(kinds.COUNT, "Stop after this many stable iterations.", 10)
    tolerance: Fraction = _vista(
        kinds.SHARE_OR_ZERO, "The share of new itemsets that is still stable.", Fraction(1, 1000)
    )
    majority: Fraction = _vista(
        kinds.SHARE, "An itemset needs more than this share of votes.", Fraction(1, 2)
    )

    def __post_init__(self) -> None:
        if not LEAST_ERROR <= self.epsilon <= 1 - LEAST_ERROR:
            raise ParameterError(f"--epsilon must be from {float(LEAST_ERROR):g} up, and below 1.")
        if not LEAST_ERROR <= self.delta <= Fraction(1, 2):
            raise ParameterError(f"--delta must be from {float(LEAST_ERROR):g} to 0.5.")
        if self.majority == 1:
            raise ParameterError("--majority must be below 1: an itemset needs more than it.")

    @classmethod
    def asked(cls, question: Question, arguments: Mapping[str, Any]) -> Self | None:
        """The sampling that a call's arguments ask for, or None for an exact run."""
        given = cls.given(arguments)
        usual = Method.certified if "epsilon" in given else Method.exact
        method = kinds.choice(Method, given.pop("method", usual), "--method")
        for name in given:
            if method == Method.exact and name not in ("seed", "verify"):
                raise ParameterError(
                    f"{flag(name)} is for a sampled run: choose a sampling --method."
                )
            if cls._method_of(name) not in (None, method):
                raise ParameterError(f"{flag(name)} goes with --method {cls._method_of(name)}.")
        if method == Method.exact:
            return None
        if not question.has_threshold:
            raise ParameterError(
                "A sampled run needs a --min-support or a --min-count, since choosing one would "
                "read all of the baskets. `sqlfim profile` advises one."
            )
        for name, reason in _WHY_NOT_SAMPLED.items():
            if getattr(question, name):
                raise ParameterError(f"{flag(name)} needs an exact run: {reason}.")
        return cls.among({"method": method, "seed": secrets.randbelow(SEEDS)} | given)

    def stored(self) -> dict[str, Any]:
        """Without the options of the other methods."""
        stored = super().stored()
        return {
            name: stored[name] for name in stored if self._method_of(name) in (None, self.method)
        }

    @classmethod
    def _method_of(cls, name: str) -> Method | None:
        return _METHOD_OF_PANEL.get(cls.declared()[name].panel)
