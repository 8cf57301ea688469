"""`sqlfim load`."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import Db, Engine
from sqlfim.cli.terminal import opened, say, working
from sqlfim.errors import InputError, SqlfimError
from sqlfim.ingest.options import DoubtError, LoadOptions, ReadOptions

if TYPE_CHECKING:
    from sqlfim import Database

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
    reading: Annotated[Given, ReadOptions],
    engine: Engine,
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
        opened(db, engine, create=True) as database,
        _unmade_on_failure(database, is_new),
        working(database, "Loading"),
    ):
        loaded = database.load(sources or None, **loading, **reading)
    say(str(loaded))


@contextmanager
def offering_commands() -> Iterator[None]:
    """Where a source is in doubt, offer each reading as this whole command with more options."""
    try:
        yield
    except DoubtError as error:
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
