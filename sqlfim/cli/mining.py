"""`sqlfim mine` and `sqlfim resume`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from sqlfim.analysis.formats import Format
from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import DatasetName, Db, Engine, Listing
from sqlfim.cli.output import emit
from sqlfim.cli.results import asking
from sqlfim.cli.terminal import opened, working
from sqlfim.errors import DataWarning
from sqlfim.parameters import Question, Sampling

if TYPE_CHECKING:
    from sqlfim import Database, Run

commands = Commands()


@commands.add
def mine(
    db: Db,
    *,
    dataset: DatasetName = None,
    question: Annotated[Given, Question],
    sampling: Annotated[Given, Sampling],
    listing: Listing,
    engine: Engine,
) -> None:
    """Find the frequent itemsets of a dataset, exactly or from a sample.

    With no threshold, it chooses one that gives about a thousand combinations.

    Example: sqlfim mine shop.duckdb --min-support 1%
    """
    with opened(db, engine, write=True) as shop:
        with _mining(shop, "Mining"):
            run = shop.mine(dataset, **question, **sampling)
        _show(shop, run, listing)


@commands.add
def resume(
    db: Db,
    *,
    run: Annotated[
        int | None, typer.Option(metavar="ID", help="By default, the latest unfinished run.")
    ] = None,
    listing: Listing,
    engine: Engine,
) -> None:
    """Finish a run that was interrupted, with the result that it would have had.

    Example: sqlfim resume shop.duckdb
    """
    with opened(db, engine, write=True) as shop:
        with _mining(shop, "Resuming"):
            finished = shop.resume(run)
        _show(shop, finished, listing)


@contextmanager
def _mining(shop: "Database", activity: str) -> Iterator[None]:
    with working(shop, activity), warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # The run's summary says the same.
        yield


def _show(shop: "Database", run: "Run", listing: Listing) -> None:
    with asking(shop, run, "Listing itemsets"):
        if listing.chosen_format() == Format.table:
            itemsets = run.overview()
        else:
            itemsets = run.itemsets(min_size=run.record.question.min_size)
    emit(shop, itemsets, listing)
