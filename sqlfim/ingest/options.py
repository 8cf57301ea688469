"""How to read a source as baskets."""

import codecs
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from sqlfim.errors import InputError, ParameterError

LAYOUTS = ("lines", "long", "list", "onehot", "categorical")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}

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
    ids_repeat: bool = False
    separator: str | None = None
    list_separator: str | None = None
    header: bool | None = None
    skip: int | None = None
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
        for name in values.keys() & {"separator", "list_separator"}:
            values[name] = _SEPARATORS.get(values[name], values[name])
        return cls(**values)

    def __post_init__(self) -> None:
        if self.layout not in (None, *LAYOUTS):
            raise ParameterError(f"--layout is one of {', '.join(LAYOUTS)}, not {self.layout!r}.")
        mark = self.separator
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n'):
            raise ParameterError("--separator is one ASCII character, `tab` or `space`.")
        if self.list_separator == "":
            raise ParameterError("--list-separator cannot be empty.")
        if self.skip is not None and self.skip < 0:
            raise ParameterError("--skip is a number of lines, 0 or more.")
        if self.time_format and not self.kept:
            raise ParameterError("--time-format needs --time or --keep, to name the column.")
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
    def named(self) -> tuple[str, ...]:
        """Every column that an option names."""
        return tuple(dict.fromkeys((*self.basket, *self.item, *self.kept, *self.ignore)))

    def item_columns(self, names: Iterable[str]) -> list[str]:
        """Which of a source's columns hold items: those given, or else all that are left."""
        taken = set(self.named)
        return list(self.item) or [name for name in names if name not in taken]

    def columns(self, names: Iterable[str]) -> list[str]:
        """Which of a source's columns are read."""
        return list(dict.fromkeys((*self.basket, *self.item_columns(names), *self.kept)))


def flags(options: Mapping[str, Any]) -> str:
    """Options as they are typed in a shell."""
    words: list[str] = []
    for name, given in options.items():
        flag = name.replace("_", "-")
        if isinstance(given, bool):
            words.append(f"--{flag}" if given else f"--no-{flag}")
        elif given is not None:
            for value in given if isinstance(given, list | tuple) else [given]:
                words += [f"--{flag}", {" ": "space", "\t": "tab"}.get(value, str(value))]
    return shlex.join(words)


class DoubtError(InputError):
    """A source can be read in several ways. Each of `readings` is the options that choose one."""

    def __init__(self, cause: str, *readings: Mapping[str, Any]) -> None:
        self.cause, self.readings = cause, readings
        super().__init__(self.offering(""))

    def offering(self, command: str) -> str:
        """The cause, then a line for each reading, which starts with `command`."""
        lines = ("  " + f"{command} {flags(reading)}".lstrip() for reading in self.readings)
        return "\n".join([f"{self.cause} Say how to read it:", *dict.fromkeys(lines)])
