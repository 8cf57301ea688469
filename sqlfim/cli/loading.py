"""`sqlfim load`."""

import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Annotated

from typer import Argument

from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import Db, Engine
from sqlfim.cli.terminal import opened, say, working
from sqlfim.errors import DataWarning, InputError
from sqlfim.ingest.options import DatasetOptions, DoubtError, LoadOptions

commands = Commands()


@commands.add
def load(
    db: Db,
    *,
    sources: Annotated[
        list[str] | None,
        Argument(metavar="SOURCE...", help="Files, globs, - for standard input, or a URL."),
    ] = None,
    loading: Annotated[Given, LoadOptions],
    reading: Annotated[Given, DatasetOptions],
    engine: Engine,
) -> None:
    """Load baskets from text, CSV, Parquet, JSON lines or Excel into a dataset.

    The layout and the columns are inferred where there is no real doubt.

    Examples:

      sqlfim load shop.duckdb groceries.csv

      sqlfim load shop.duckdb 'orders/*.csv' --basket order_id --item product --keep country
    """
    with (
        offering_commands(),
        opened(db, engine, create=True) as database,
        working(database, "Loading"),
        notes_left_to_the_summary(),
    ):
        loaded = database.load(sources or None, **loading, **reading)
    say(str(loaded))


def notes_left_to_the_summary() -> AbstractContextManager[object]:
    """The API warns of each note in its summary, and the command prints that summary whole."""
    return warnings.catch_warnings(action="ignore", category=DataWarning)


@contextmanager
def offering_commands() -> Iterator[None]:
    """Where a source is in doubt, offer each reading as this whole command with more options."""
    try:
        yield
    except DoubtError as error:
        # A URL may hold a password.
        words = ["URL" if "://" in word else word for word in sys.argv[1:]]
        raise InputError(error.offering(shlex.join(["sqlfim", *words]))) from error
