"""`sqlfim mine` and `sqlfim resume`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import DatasetName, Db, Engine, Listing
from sqlfim.cli.output import emit
from sqlfim.cli.terminal import opened, say, working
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

    Example: sqlfim mine shop.duckdb --min-support 1% --epsilon 0.1
    """
    with opened(db, engine, write=True) as shop:
        with working(shop, "Mining"):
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
        with working(shop, "Resuming"):
            finished = shop.resume(run)
        _show(shop, finished, listing)


def _show(shop: "Database", run: "Run", listing: Listing) -> None:
    say(run.summary())
    emit(shop, run.itemsets(), listing)
