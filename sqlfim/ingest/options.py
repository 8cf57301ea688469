"""How to read a source as baskets."""

import codecs
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import partial
from typing import Any

from sqlfim import kinds
from sqlfim.errors import InputError, ParameterError
from sqlfim.options import Options, option

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


class Layout(StrEnum):
    lines = auto()
    long = auto()
    list = auto()
    onehot = auto()
    categorical = auto()


def _separator(value: object, flag: str) -> str:
    text = kinds.text(value, flag)
    return _SEPARATORS.get(text, text)


_SEPARATOR = kinds.Kind(_separator, str, "TEXT")
_columns = partial(option, panel="Columns")
_text = partial(option, panel="Text")


@dataclass(frozen=True)
class ReadOptions(Options):
    """The options that `load` and `stream` share. What is left out is inferred from the source."""

    layout: str | None = _columns(kinds.one_of(Layout), "How a row holds its items.")
    basket: tuple[str, ...] = _columns(
        kinds.COLUMNS, "Identifies a basket. Repeat for a compound key.", ()
    )
    item: tuple[str, ...] = _columns(kinds.COLUMNS, "Holds the items. Repeatable.", ())
    ignore: tuple[str, ...] = _columns(kinds.COLUMNS, "Is no item. Repeatable.", ())
    time: str | None = _columns(kinds.COLUMN, "Holds the basket's time.")
    time_format: str | None = _columns(
        kinds.TEXT, "day-first, month-first, epoch, epoch-ms, excel or %d/%m/%Y.", metavar="FORMAT"
    )
    keep: tuple[str, ...] = _columns(
        kinds.COLUMNS, "Is kept, for --by and --where. Repeatable.", ()
    )
    ids_repeat: bool = _columns(kinds.FLAG, "The same id in another file is another basket.", False)
    encoding: str = _text(kinds.TEXT, "Such as windows-1252 or utf-16.", "utf-8", metavar="NAME")
    fold_case: bool = _text(kinds.FLAG, "Merge labels that differ only in case.", False)
    separator: str | None = _text(
        _SEPARATOR, "Between fields: a character, tab or space.", metavar="CHAR"
    )
    list_separator: str | None = _text(_SEPARATOR, "Between the items of a list in a cell.")
    header: bool | None = _text(kinds.FLAG, "Whether a row names the columns.")
    skip: int | None = _text(kinds.COUNT_OR_ZERO, "Lines to pass over at the top.")
    sheet: str | None = _text(kinds.TEXT, "Which sheet of a workbook.", metavar="NAME")

    def __post_init__(self) -> None:
        mark = self.separator
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n'):
            raise ParameterError("--separator is one ASCII character, `tab` or `space`.")
        if self.list_separator == "":
            raise ParameterError("--list-separator cannot be empty.")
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


@dataclass(frozen=True)
class LoadOptions(Options):
    """Where a load takes its rows from, and what becomes of a dataset of the same name."""

    name: str | None = option(kinds.TEXT, "By default, the source's name.", metavar="NAME")
    query: str | None = option(kinds.SQL, "A SELECT on the same file, or at the URL.")
    table: str | None = option(kinds.TEXT, "The table at the URL.", metavar="NAME")
    append: bool = option(kinds.FLAG, "Add to the dataset.", False)
    replace: bool = option(kinds.FLAG, "Take the dataset's place.", False)
    again: bool = option(kinds.FLAG, "Append a file that it already holds.", False)


class DoubtError(InputError):
    """A source can be read in several ways. Each of `readings` is the options that choose one."""

    def __init__(self, cause: str, *readings: Mapping[str, Any]) -> None:
        self.cause, self.readings = cause, readings
        super().__init__(self.offering(""))

    def offering(self, command: str) -> str:
        """The cause, then a line for each reading, which starts with `command`."""
        lines = ("  " + f"{command} {flags(reading)}".lstrip() for reading in self.readings)
        return "\n".join([f"{self.cause} Say how to read it:", *dict.fromkeys(lines)])
