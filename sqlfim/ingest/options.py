"""How to read a source as baskets."""

import codecs
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum, auto
from functools import partial
from itertools import zip_longest
from typing import Any

from sqlfim import kinds
from sqlfim.errors import InputError, ParameterError
from sqlfim.ingest.durations import DURATION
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


def _bins(value: Any, flag: str) -> tuple[str, ...]:
    """As the command line has them. Python may also give a dict, such as `{"age": [25, 40]}`."""
    if not isinstance(value, Mapping):
        return kinds.texts(value, flag)
    edges = {name: ",".join(kinds.texts(given, flag)) for name, given in value.items()}
    return tuple(f"{name}={text}" if text else str(name) for name, text in edges.items())


_SEPARATOR = kinds.Kind(_separator, str, "TEXT")
_columns = partial(option, panel="Columns")
_text = partial(option, panel="Text")
_details = partial(option, panel="Values, names and ranges")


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
    time_format: tuple[str, ...] = _columns(
        kinds.COLUMNS,
        "day-first, month-first, epoch, epoch-ms, excel or %d/%m/%Y. Repeatable.",
        (),
        metavar="[COL=]FORMAT",
    )
    keep: tuple[str, ...] = _columns(
        kinds.COLUMNS, "Is kept, for --by and --where. Repeatable.", ()
    )
    where: str | None = _columns(kinds.SQL, "Read only the rows that pass this condition.")
    ids_repeat: bool | None = _columns(
        kinds.FLAG, "Whether the same id in another file is another basket."
    )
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
        if self.time_format and not (self.kept or self.where):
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
        names = list(names)
        own = (*self.basket, *self.item_columns(names), *self.kept)
        return list(dict.fromkeys((*own, *_used_by(self.where, "--where", names))))


@dataclass(frozen=True)
class DatasetOptions(ReadOptions):
    """How `load` reads a source: as a stream does, and with what only a dataset can hold."""

    value: str | None = _details(kinds.SQL, "What a row is worth: a column, or an expression.")
    item_name: str | None = _details(kinds.COLUMN, "Holds what people call the item.")
    category: tuple[str, ...] = _details(
        kinds.COLUMNS, "Holds the item's category, for --level. Repeatable.", ()
    )
    bin: tuple[str, ...] = _details(
        kinds.Kind(_bins, list[str], "COL[=EDGE,...]"),
        "Cut this numeric column of a categorical table into ranges. Repeatable.",
        (),
    )
    no_bin: bool = _details(kinds.FLAG, "Cut no column into ranges but those of --bin.", False)
    #: For an append, the dataset's `recipe`: what its earlier loads did with these options.
    earlier: Mapping[str, Any] | None = field(default=None, repr=False, compare=False)

    def detail_columns(self, names: Iterable[str]) -> list[str]:
        """Which of a source's columns give the values, names and categories."""
        about_items = filter(None, (self.item_name, *self.category))
        return list(dict.fromkeys((*_used_by(self.value, "--value", list(names)), *about_items)))

    def columns(self, names: Iterable[str]) -> list[str]:
        names = list(names)
        return list(dict.fromkeys((*super().columns(names), *self.detail_columns(names))))


def _used_by(expression: str | None, flag: str, names: list[str]) -> Iterable[str]:
    if not expression:
        return ()
    # Imported here, since `--help` reads this module and must not wait for DuckDB.
    from sqlfim.store.expressions import columns_used, parsed

    return columns_used([parsed(expression, names, flag)], names).values()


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
    again: bool = option(kinds.FLAG, "Append all of each file, even what the dataset has.", False)


@dataclass(frozen=True)
class AnnotateOptions(Options):
    """The columns of a list of products."""

    item: str = _columns(kinds.COLUMN, "Holds the items, as the dataset has them.")
    item_name: str | None = _columns(kinds.COLUMN, "Holds what people call the item.")
    category: tuple[str, ...] = _columns(
        kinds.COLUMNS, "Holds the item's category, for --level. Repeatable.", ()
    )

    def __post_init__(self) -> None:
        if not self.item or not (self.item_name or self.category):
            raise ParameterError("Give the --item column, and an --item-name or a --category.")


@dataclass(frozen=True)
class ForgetOptions(Options):
    """Which baskets are to go."""

    where: str | None = option(kinds.SQL, "Those whose kept columns pass this condition.")
    older_than: timedelta | None = option(
        DURATION, "Those older than this, such as 365d, counted back from the latest --time."
    )

    def __post_init__(self) -> None:
        if bool(self.where) == bool(self.older_than):
            raise ParameterError("Give --where or --older-than, and not both.")


@dataclass(frozen=True)
class BasketQuestion(Options):
    """Which baskets are to be listed."""

    contains: tuple[str, ...] = option(
        kinds.ITEMS, "Only those that hold this item, or an item of this category. Repeatable.", ()
    )
    where: str | None = option(kinds.SQL, "Only those whose kept columns pass this condition.")


class DoubtError(InputError):
    """A source can be read in several ways. Each of `readings` is the options that choose one.

    `examples` show, for the first readings, a basket or two that each gives.
    """

    def __init__(
        self, cause: str, *readings: Mapping[str, Any], examples: Sequence[str] = ()
    ) -> None:
        self.cause, self.readings, self.examples = cause, readings, examples
        super().__init__(self.offering(""))

    def offering(self, command: str) -> str:
        """The cause, then a line for each reading, which starts with `command`."""
        offers: dict[str, str] = {}
        for reading, example in zip_longest(self.readings, self.examples):
            line = "  " + f"{command} {flags(reading)}".lstrip()
            offers.setdefault(line, f"{line}\n      gives {example}" if example else line)
        return "\n".join([f"{self.cause} Say how to read it:", *offers.values()])
