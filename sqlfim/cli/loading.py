"""`sqlfim load`, and the options for reading a source that `sqlfim stream` shares."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from sqlfim.cli.options import Db, MemoryLimit, Threads, Trace
from sqlfim.cli.terminal import opened, say, working
from sqlfim.errors import InputError, SqlfimError

if TYPE_CHECKING:
    from sqlfim import Database

commands = typer.Typer()


def _columns(help: str, metavar: str = "COL") -> typer.models.OptionInfo:
    return Option(metavar=metavar, help=help, rich_help_panel="Columns")  # type: ignore[no-any-return]


def _text(help: str, metavar: str | None = None, *names: str) -> typer.models.OptionInfo:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="Text")  # type: ignore[no-any-return]


Layout = Annotated[str | None, _columns("lines, long, list, onehot or categorical.", "NAME")]
Basket = Annotated[list[str] | None, _columns("Identifies a basket. Repeat for a compound key.")]
Item = Annotated[list[str] | None, _columns("Holds the items. Repeatable.")]
Ignore = Annotated[list[str] | None, _columns("Is no item. Repeatable.")]
Time = Annotated[str | None, _columns("Holds the basket's time.")]
TimeFormat = Annotated[
    str | None, _columns("day-first, month-first, epoch, epoch-ms, excel or %d/%m/%Y.", "FORMAT")
]
Keep = Annotated[list[str] | None, _columns("Is kept, for --by and --where. Repeatable.")]
Encoding = Annotated[
    str | None, _text("Such as windows-1252 or utf-16. By default, UTF-8.", "NAME")
]
FoldCase = Annotated[bool, _text("Merge labels that differ only in case.", None, "--fold-case")]
Separator = Annotated[str | None, _text("Between fields: a character, tab or space.", "CHAR")]
ListSeparator = Annotated[str | None, _text("Between the items of a list in a cell.", "TEXT")]
Header = Annotated[
    bool | None, _text("Whether a row names the columns.", None, "--header/--no-header")
]
Skip = Annotated[int | None, _text("Lines to pass over at the top.", "N")]
Sheet = Annotated[str | None, _text("Which sheet of a workbook.", "NAME")]


@commands.command()
def load(
    db: Db,
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE...", help="Files, globs, - for standard input, or a URL."),
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="By default, the source's name.")
    ] = None,
    query: Annotated[
        str | None, Option(metavar="SQL", help="A SELECT on the same file, or at the URL.")
    ] = None,
    table: Annotated[str | None, Option(metavar="NAME", help="The table at the URL.")] = None,
    append: Annotated[bool, Option("--append", help="Add to the dataset.")] = False,
    replace: Annotated[bool, Option("--replace", help="Take the dataset's place.")] = False,
    again: Annotated[bool, Option("--again", help="Append a file that it already holds.")] = False,
    ids_repeat: Annotated[
        bool, Option("--ids-repeat", help="The same id in another file is another basket.")
    ] = False,
    layout: Layout = None,
    basket: Basket = None,
    item: Item = None,
    ignore: Ignore = None,
    time: Time = None,
    time_format: TimeFormat = None,
    keep: Keep = None,
    fold_case: FoldCase = False,
    encoding: Encoding = None,
    separator: Separator = None,
    list_separator: ListSeparator = None,
    header: Header = None,
    skip: Skip = None,
    sheet: Sheet = None,
    trace: Trace = False,
    memory_limit: MemoryLimit = None,
    threads: Threads = None,
) -> None:
    """Load baskets from text, CSV, Parquet, JSON lines or Excel into a dataset.

    The layout and the columns are inferred where there is no real doubt.

    Examples:

      sqlfim load shop.duckdb groceries.csv

      sqlfim load shop.duckdb 'orders/*.csv' --basket order_id --item product --keep country
    """
    is_new = not db.exists()
    with (
        offering_commands(),
        opened(
            db, create=True, trace=trace, memory_limit=memory_limit, threads=threads
        ) as database,
        _unmade_on_failure(database, is_new),
        working(database, "Loading"),
    ):
        loaded = database.load(
            sources or None,
            name,
            query=query,
            table=table,
            append=append,
            replace=replace,
            again=again,
            ids_repeat=ids_repeat,
            layout=layout,
            basket=basket or None,
            item=item or None,
            ignore=ignore or None,
            time=time,
            time_format=time_format,
            keep=keep or None,
            fold_case=fold_case,
            encoding=encoding,
            separator=separator,
            list_separator=list_separator,
            header=header,
            skip=skip,
            sheet=sheet,
        )
    say(str(loaded))


@contextmanager
def offering_commands() -> Iterator[None]:
    """Where a source is in doubt, offer each reading as this whole command with more options."""
    try:
        yield
    except InputError as error:
        from sqlfim.ingest import DoubtError

        if not isinstance(error, DoubtError):
            raise
        words = [
            "URL" if "://" in word else word for word in sys.argv[1:]
        ]  # it may hold a password
        raise InputError(error.offering(shlex.join(["sqlfim", *words]))) from error


@contextmanager
def _unmade_on_failure(database: "Database", is_new: bool) -> Iterator[None]:
    """Leave no empty file behind, unless another process came first and put something in it."""
    from sqlfim.store.datasets import Dataset

    path = database.store.path
    is_empty = is_new and not Dataset.all(database.store)
    try:
        yield
    except BaseException:
        if is_empty and path:
            with suppress(SqlfimError):
                database.close()
            path.unlink(missing_ok=True)
            path.with_name(f"{path.name}.wal").unlink(missing_ok=True)
        raise
