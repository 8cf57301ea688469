"""Commands on datasets: `load`, `annotate`, `baskets` and `forget`."""

import shlex
import sys
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Annotated

from typer import Argument

from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import DatasetName, Db, Engine, Listing
from sqlfim.cli.output import emit
from sqlfim.cli.terminal import opened, say, working
from sqlfim.errors import DataWarning, InputError
from sqlfim.ingest.options import (
    AnnotateOptions,
    BasketQuestion,
    DatasetOptions,
    DoubtError,
    ForgetOptions,
    LoadOptions,
    ReadOptions,
)

commands = Commands()

Sources = Annotated[
    list[str] | None,
    Argument(metavar="SOURCE...", help="Files, globs, - for standard input, or a URL."),
]


@commands.add
def load(
    db: Db,
    *,
    sources: Sources = None,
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


@commands.add
def annotate(
    db: Db,
    *,
    sources: Sources = None,
    dataset: DatasetName = None,
    columns: Annotated[Given, AnnotateOptions],
    fetching: Annotated[Given, LoadOptions, "query", "table"],
    text: Annotated[Given, ReadOptions, "encoding", "separator", "header", "skip", "sheet"],
    engine: Engine,
) -> None:
    """Give a dataset's items names and categories, from a list of products.

    Example: sqlfim annotate shop.duckdb products.csv --item sku --item-name title --category aisle
    """
    with (
        offering_commands(),
        opened(db, engine, write=True) as database,
        working(database, "Annotating"),
        notes_left_to_the_summary(),
    ):
        annotated = database.annotate(sources or None, dataset, **columns, **fetching, **text)
    say(str(annotated))


@commands.add
def baskets(
    db: Db,
    *,
    dataset: DatasetName = None,
    question: Annotated[Given, BasketQuestion],
    listing: Listing,
    engine: Engine,
) -> None:
    """List a dataset's baskets, such as the orders behind a rule.

    Example: sqlfim baskets shop.duckdb --contains gin --contains tonic
    """
    with opened(db, engine) as database:
        emit(database, database.baskets(dataset, **question), listing)


@commands.add
def forget(
    db: Db,
    *,
    dataset: DatasetName = None,
    which: Annotated[Given, ForgetOptions],
    engine: Engine,
) -> None:
    """Remove some baskets from a dataset. Earlier runs stay as they are.

    Example: sqlfim forget shop.duckdb --older-than 365d
    """
    with (
        opened(db, engine, write=True) as database,
        working(database, "Forgetting"),
        notes_left_to_the_summary(),
    ):
        forgotten = database.forget(dataset, **which)
    say(str(forgotten))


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
