"""How to read a source as baskets."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any, Self

from sqlfim.errors import ParameterError

LAYOUTS = ("lines", "long", "list", "onehot", "categorical")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}

Columns = str | Iterable[str] | None


@dataclass(frozen=True)
class ReadOptions:
    """The options that `load` and `stream` share. What is left out is inferred from the source."""

    layout: str | None = None
    basket: tuple[str, ...] = ()
    item: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    time: str | None = None
    keep: tuple[str, ...] = ()
    encoding: str = "utf-8"
    fold_case: bool = False
    separator: str | None = None
    header: bool | None = None
    time_format: str | None = None
    sheet: str | None = None

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From options as a user passes them: None for the default, one column for a list."""
        values = {name: value for name, value in given.items() if value is not None}
        if unknown := values.keys() - {field.name for field in fields(cls)}:
            raise ParameterError(f"There is no option {min(unknown)!r}.")
        for name in values.keys() & {"basket", "item", "ignore", "keep"}:
            several = isinstance(values[name], Iterable) and not isinstance(values[name], str)
            names = values[name] if several else [values[name]]
            values[name] = tuple(dict.fromkeys(map(str, names)))
        for name in values.keys() & {"layout", "time"}:
            values[name] = str(values[name])
        if values.get("separator") in _SEPARATOR_NAMES:
            values["separator"] = _SEPARATOR_NAMES[values["separator"]]
        return cls(**values)

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise ParameterError(f"--layout is one of {', '.join(LAYOUTS)}, not {self.layout!r}.")
        mark = self.separator
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n'):
            raise ParameterError("--separator is one ASCII character, `tab` or `space`.")
        if self.time_format and not self.time:
            raise ParameterError("--time-format needs --time, to name the column.")
        try:
            "".encode(codecs.lookup(self.encoding).name)
        except LookupError:
            raise ParameterError(
                f"There is no --encoding {self.encoding!r}: try windows-1252 or utf-16."
            ) from None

    @property
    def kept(self) -> tuple[str, ...]:
        """The columns stored with each basket."""
        return tuple(dict.fromkeys((self.time, *self.keep) if self.time else self.keep))

    @property
    def columns(self) -> tuple[str, ...]:
        """Every column that is read."""
        return tuple(dict.fromkeys((*self.basket, *self.item, *self.kept)))
