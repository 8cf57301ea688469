"""The kinds of value that options take, and how each is read from what a user gives."""

import math
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import partial
from itertools import count
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

from sqlfim.errors import ParameterError

Share = str | float | Fraction
Items = str | int | Iterable[str | int]
Columns = str | int | Iterable[str | int]
_Choice = TypeVar("_Choice", bound=StrEnum)

_LARGEST_NUMBER = 2**63 - 1


@dataclass(frozen=True)
class Kind:
    """`read(value, flag)` checks a value, and gives it in the one form that the code works with."""

    read: Callable[[Any, str], Any]
    #: What the command line parses, and what its help calls that.
    typed_as: Any
    metavar: str | None = None


def whole_number(value: Any, flag: str, least: int = 1) -> int:
    """An integer from `least` up, whether it is Python's or NumPy's."""
    try:
        if not isinstance(value, bool) and least <= operator.index(value) <= _LARGEST_NUMBER:
            return operator.index(value)
    except TypeError:
        pass
    raise ParameterError(f"{flag} must be a whole number from {least} up, not {value!r}.")


def fraction(value: Any) -> Fraction:
    """A number or its text, exactly. A float stands for the simplest fraction that rounds to it.

    So `0.07` is 7/100, and `1/11` is one in eleven. What is no finite number raises `ValueError`.
    """
    if isinstance(value, Real) and hasattr(value, "denominator") and not isinstance(value, bool):
        return Fraction(int(value.numerator), int(value.denominator))  # type: ignore[attr-defined]
    if not isinstance(value, Real) or isinstance(value, bool):
        above, slash, below = str(value).partition("/")
        if slash and not fraction(below):
            raise ValueError(value)
        if slash:
            return fraction(above) / fraction(below)
        return Fraction(int(above)) if above.isdecimal() else fraction(float(above))
    if not math.isfinite(value):
        raise ValueError(value)
    # The value's own type does the rounding, since a 32-bit float is coarser than Python's.
    rounded: Callable[[float], Real] = type(value)
    ever_closer = (Fraction(float(value)).limit_denominator(1 << bits) for bits in count())
    return next(near for near in ever_closer if rounded(float(near)) == value)


def share(value: Share, flag: str = "--min-support", *, zero: bool = False) -> Fraction:
    """`0.01`, `1%` or `1/100` as a fraction: at most 1, and 0 only if `zero` is allowed."""
    text = str(value).strip()
    try:
        exact = fraction(text[:-1]) / 100 if text.endswith("%") else fraction(value)
    except ValueError:
        raise ParameterError(f"{flag} is a share such as 0.01 or 1%, not {text!r}.") from None
    if 0 < exact <= 1 or (zero and exact == 0):
        return exact
    offers = [f"{text}%"] if 1 < exact <= 100 and not text.endswith("%") else []
    if flag == "--min-support" and exact > 1 and text.isdigit():
        offers.append(f"--min-count {text}")
    raise ParameterError(
        f"{flag} must be {'at least' if zero else 'above'} 0 and at most 1 (100%), not {text}."
        + (f" Did you mean {' or '.join(offers)}?" if offers else "")
    )


def choice(choices: type[_Choice], value: str, flag: str) -> _Choice:
    try:
        return choices(value)
    except ValueError:
        raise ParameterError(f"{flag} is one of {', '.join(choices)}, not {value!r}.") from None


def text(value: Any, flag: str) -> str:
    """A name or a piece of SQL. A number stands for its digits, so a dataset can be `2024`."""
    if isinstance(value, bool) or not isinstance(value, str | Real):
        raise ParameterError(f"{flag} is text, not {value!r:.60}.")
    return str(value)


def file_path(value: Any, flag: str) -> Path:
    if not isinstance(value, str | PathLike):
        raise ParameterError(f"{flag} is the path of a file, not {value!r:.60}.")
    return Path(value).expanduser()


def texts(values: Any, flag: str) -> tuple[str, ...]:
    """One text or several, each once."""
    return tuple(dict.fromkeys(text(value, flag) for value in _several(values)))


def labels(items: Any, flag: str = "An item") -> tuple[str, ...]:
    """One item or several, spelled as they are stored, each once."""
    spelled = (normalize("NFC", str(item).strip()) for item in _several(items))
    return tuple(dict.fromkeys(spelled))


def yes_or_no(value: Any, flag: str) -> bool:
    if isinstance(value, Iterable) or value not in (True, False):
        raise ParameterError(f"{flag} is True or False, not {value!r:.60}.")
    return bool(value)


def _several(values: Any) -> Iterable[Any]:
    if values is None:
        return ()
    return values if isinstance(values, Iterable) and not isinstance(values, str) else (values,)


def one_of(choices: type[StrEnum]) -> Kind:
    return Kind(partial(choice, choices), choices)


COUNT = Kind(whole_number, int, "N")
COUNT_OR_ZERO = Kind(partial(whole_number, least=0), int, "N")
SHARE = Kind(share, str, "S")
SHARE_OR_ZERO = Kind(partial(share, zero=True), str, "S")
FLAG = Kind(yes_or_no, bool)
FILE = Kind(file_path, Path, "FILE")
TEXT = Kind(text, str, "TEXT")
SQL = Kind(text, str, "SQL")
COLUMN = Kind(text, str, "COL")
COLUMNS = Kind(texts, list[str], "COL")
ITEMS = Kind(labels, list[str], "ITEM")
