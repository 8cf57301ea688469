"""Arguments and options that several commands share."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sqlfim import kinds
from sqlfim.analysis.formats import Format
from sqlfim.options import Options, option

Db = Annotated[Path, Argument(metavar="DB", help="The DuckDB file.", show_default=False)]
DatasetName = Annotated[
    str | None, Option("--dataset", metavar="NAME", help="Needed if the file has several.")
]
RunId = Annotated[
    int | None, Option("--run", metavar="ID", help="By default, the latest finished run.")
]
StreamName = Annotated[
    str | None, Option("--stream", metavar="NAME", help="A stream's present, in place of a run.")
]

OUTPUT = "Output"
_engine = partial(option, panel="Engine")
_output = partial(option, panel=OUTPUT)


@dataclass(frozen=True)
class Engine(Options):
    """How DuckDB is to work. In the API, these are options of `connect`."""

    memory_limit: str | None = _engine(
        kinds.TEXT, "Such as 2GB. Past it, work spills.", metavar="SIZE"
    )
    threads: int | None = _engine(kinds.COUNT, "By default, one a core.")
    trace: bool = _engine(kinds.FLAG, "Print each SQL step with its time.", False)


@dataclass(frozen=True)
class Listing(Options):
    """How a command's rows are printed or written. In the API, `export` writes them."""

    limit: int | None = _output(kinds.COUNT_OR_ZERO, "List the first N rows.")
    format: Format | None = _output(
        kinds.one_of(Format), "By default, a table, or as --output ends."
    )
    output: Path | None = _output(kinds.FILE, "Write to this file.")

    def __post_init__(self) -> None:
        self.chosen_format()  # so that a name with an unknown ending is refused before any work

    def chosen_format(self) -> Format:
        return self.format or (Format.of(self.output) if self.output else Format.table)
