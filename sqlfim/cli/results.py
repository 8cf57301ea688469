"""Commands that read a run or a stream: `itemsets`, `rules` and `recommend`."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from sqlfim.analysis.questions import (
    SKIPPED_WARNING,
    ItemsetQuestion,
    RecommendQuestion,
    RuleQuestion,
)
from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.loading import offering_commands
from sqlfim.cli.options import Db, Engine, Listing, RunId, StreamName
from sqlfim.cli.output import emit
from sqlfim.cli.terminal import opened, say, working
from sqlfim.errors import ParameterError
from sqlfim.ingest.options import ReadOptions

if TYPE_CHECKING:
    from sqlfim import Database, Run, Stream

commands = Commands()
_Results = TypeVar("_Results", bound="Run | Stream")


@commands.add
def itemsets(
    db: Db,
    *,
    run: RunId = None,
    stream: StreamName = None,
    question: Annotated[Given, ItemsetQuestion],
    listing: Listing,
    engine: Engine,
) -> None:
    """List a run's or a stream's itemsets, the most frequent first.

    Example: sqlfim itemsets shop.duckdb --maximal --contains milk
    """
    with opened(db, engine) as shop:
        with asking(shop, chosen_results(shop, run, stream), "Listing itemsets") as results:
            rows = results.itemsets(**question)
        emit(shop, rows, listing)


@commands.add
def rules(
    db: Db,
    *,
    run: RunId = None,
    stream: StreamName = None,
    question: Annotated[Given, RuleQuestion],
    listing: Listing,
    engine: Engine,
) -> None:
    """List association rules. The table has the main measures, and other formats have all.

    Example: sqlfim rules shop.duckdb --min-confidence 30% --consequent milk --non-redundant
    """
    with opened(db, engine) as shop:
        with asking(shop, chosen_results(shop, run, stream), "Making rules") as results:
            rows = results.rules(**question)
        emit(shop, rows, listing)


@commands.add
def recommend(
    db: Db,
    *,
    items: Annotated[
        list[str] | None, typer.Argument(metavar="ITEM...", help="What one basket holds.")
    ] = None,
    baskets: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Many baskets, in any file that `load` reads."),
    ] = None,
    run: RunId = None,
    stream: StreamName = None,
    question: Annotated[Given, RecommendQuestion],
    reading: Annotated[Given, ReadOptions],
    listing: Listing,
    engine: Engine,
) -> None:
    """Rank the items that a basket lacks, each with the best rule that leads to it.

    --limit is for each basket.

    Examples:

      sqlfim recommend shop.duckdb pasta "olive oil" --min-lift 1.2

      sqlfim recommend shop.duckdb --baskets carts.csv --fill --limit 5 --output offers.csv
    """
    if items and reading:
        raise ParameterError("The options that say how to read a file go with --baskets.")
    with offering_commands(), opened(db, engine) as shop:
        with asking(shop, chosen_results(shop, run, stream), "Recommending") as results:
            rows = results.recommend(
                items or None, baskets=baskets, limit=listing.limit, **question, **reading
            )
        # The limit was for each basket, and must not cut the whole listing too.
        if baskets:
            emit(shop, rows, replace(listing, limit=None), "--output or --format csv lists all.")
        else:
            emit(shop, rows, replace(listing, limit=len(rows)) if listing.limit else listing)


@contextmanager
def asking(shop: "Database", results: _Results, activity: str) -> Iterator[_Results]:
    """A block that asks something of a run or a stream, after which its summary is said."""
    with working(shop, activity), warnings.catch_warnings():
        warnings.filterwarnings("ignore", SKIPPED_WARNING)  # The summary names those segments.
        yield results
    say(results.summary())


def chosen_results(shop: "Database", run: int | None, stream: str | None) -> "Run | Stream":
    if run is not None and stream is not None:
        raise ParameterError("Give --run or --stream, not both.")
    return shop.run(run) if stream is None else shop.stream(stream)
