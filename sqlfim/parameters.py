"""What a user asks for, as frozen and validated values."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any, TypeVar
from unicodedata import normalize

from sqlfim.errors import ParameterError

MAX_ITEMSETS = 10_000_000
DEMO_BASKETS = 6_000_000

Share = str | float | Fraction
Items = str | int | Iterable[str | int]
_Choice = TypeVar("_Choice", bound=StrEnum)


class Method(StrEnum):
    exact = "exact"
    certified = "certified"
    vista = "vista"
    relaxed = "relaxed"


class Only(StrEnum):
    closed = "closed"
    maximal = "maximal"


def share(value: Share, option: str = "--min-support", *, zero: bool = False) -> Fraction:
    """`0.01` or `1%` as exactly the decimal that was typed: at most 1, and 0 only if `zero`."""
    text = str(value).strip()
    try:
        # As a float first: an exponent beyond a float's would take ages to expand.
        rough = float(text.removesuffix("%").split("/")[0])
        exact = Fraction(text.removesuffix("%") if 0 < abs(rough) < math.inf else rough)
        exact /= 100 if text.endswith("%") else 1
    except (ValueError, ArithmeticError):
        raise ParameterError(f"{option} is a share such as 0.01 or 1%, not {text!r}.") from None
    if 0 < exact <= 1 or (zero and exact == 0):
        return exact
    offers = [f"{text}%"] if 1 < exact <= 100 and not text.endswith("%") else []
    if option == "--min-support" and exact > 1 and text.isdigit():
        offers.append(f"--min-count {text}")
    raise ParameterError(
        f"{option} must be {'at least' if zero else 'above'} 0 and at most 1 (100%), not {text}."
        + (f" Did you mean {' or '.join(offers)}?" if offers else "")
    )


def least_count(support: Fraction | float, baskets: int) -> int:
    """The lowest count that reaches `support` among `baskets`."""
    return max(1, math.ceil(Fraction(support) * int(baskets)))


def whole(value: int | None, option: str, least: int = 1) -> None:
    """Refuse a value that is given, but is not a whole number from `least` up."""
    if value is None:
        return
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value < 2**63:
        raise ParameterError(f"{option} must be a whole number from {least} up, not {value!r}.")


def choice(kind: type[_Choice], value: str, option: str) -> _Choice:
    try:
        return kind(value)
    except ValueError:
        raise ParameterError(f"{option} is one of {', '.join(kind)}, not {value!r}.") from None


def labels(items: Items | None) -> tuple[str, ...]:
    """One item or several, spelled as they are stored, each once."""
    listed = [] if items is None else [items] if isinstance(items, str | int) else items
    return tuple(dict.fromkeys(normalize("NFC", str(item).strip()) for item in listed))


@dataclass(frozen=True)
class Question:
    """Which itemsets a run is to find, and in which baskets."""

    min_support: Fraction | None = None
    min_count: int | None = None
    top_k: int | None = None
    max_size: int | None = None
    only: Only | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    by: str | None = None
    where: str | None = None
    max_itemsets: int = MAX_ITEMSETS

    def __post_init__(self) -> None:
        if sum(given is not None for given in (self.min_support, self.min_count, self.top_k)) != 1:
            raise ParameterError("Give one of --min-support (such as 1%), --min-count and --top-k.")
        for name in ("min_count", "top_k", "max_size", "max_itemsets"):
            whole(getattr(self, name), "--" + name.replace("_", "-"))
        if self.top_k and self.only:
            raise ParameterError(
                f"--top-k ranks all itemsets: leave out --only, then list --{self.only} itemsets."
            )
        if both := set(self.include) & set(self.exclude):
            raise ParameterError(f"{min(both)!r} is both included and excluded.")
        if self.max_size and len(self.include) > self.max_size:
            raise ParameterError("--max-size is smaller than the number of --include items.")

    @classmethod
    def of(cls, **given: Any) -> "Question":
        """From options as a user gives them, or as `settings` stored them."""
        given = {name: value for name, value in given.items() if value is not None}
        if "min_support" in given:
            given["min_support"] = share(given["min_support"])
        if "only" in given:
            given["only"] = choice(Only, given["only"], "--only")
        given |= {name: labels(given.get(name)) for name in ("include", "exclude")}
        return cls(**given)


@dataclass(frozen=True)
class Sampling:
    """How a sampled run draws and when it stops."""

    method: Method
    epsilon: Fraction = Fraction(1, 10)
    delta: Fraction = Fraction(1, 100)
    seed: int = 0
    verify: bool = False
    #: The relaxed method's sample; by default the LT bound.
    sample_size: int | None = None
    #: VISTA's K, warm-up, l0, tolerance and majority.
    samplets: int = 1000
    warm_up: int = 20
    stable_for: int = 10
    tolerance: Fraction = Fraction(1, 1000)
    majority: Fraction = Fraction(1, 2)

    def __post_init__(self) -> None:
        if self.epsilon == 1:
            raise ParameterError("--epsilon must be above 0 and below 1.")
        if self.delta > 0.5:
            raise ParameterError("--delta must be above 0 and at most 0.5.")
        if self.majority == 1:
            raise ParameterError("--majority must be below 1: an itemset needs more than it.")
        whole(self.seed, "--seed", 0)
        for name in ("sample_size", "samplets", "warm_up", "stable_for"):
            whole(getattr(self, name), "--" + name.replace("_", "-"))

    @classmethod
    def of(cls, method: str, **given: Any) -> "Sampling":
        """From options as a user gives them, or as `settings` stored them."""
        given = {name: value for name, value in given.items() if value is not None}
        for name in given.keys() & {"epsilon", "delta", "tolerance", "majority"}:
            given[name] = share(given[name], f"--{name}", zero=name == "tolerance")
        for name in given:
            if (owner := _ONLY_FOR.get(name, method)) != method:
                raise ParameterError(f"--{name.replace('_', '-')} goes with --method {owner}.")
        return cls(choice(Method, method, "--method"), **given)


_ONLY_FOR = {"sample_size": Method.relaxed} | dict.fromkeys(
    ("samplets", "warm_up", "stable_for", "tolerance", "majority"), Method.vista
)


def settings(values: Question | Sampling) -> dict[str, Any]:
    """The values that matter, ready for JSON. Shares stay exact, as text such as `9/2000`."""
    method = getattr(values, "method", None)
    return {
        name: str(value) if isinstance(value, Fraction) else value
        for name, value in asdict(values).items()
        if value is not None and value != () and _ONLY_FOR.get(name, method) == method
    }
