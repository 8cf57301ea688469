"""Commands that read a run or a stream: `itemsets`, `rules` and `recommend`."""

from typing import TYPE_CHECKING, Annotated

import typer

from sqlfim.analysis.formats import Format
from sqlfim.analysis.questions import ItemsetQuestion, Measure, RecommendQuestion, RuleQuestion
from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import Db, Engine, Listing, RunId, StreamName
from sqlfim.cli.output import emit
from sqlfim.cli.terminal import opened, say, working
from sqlfim.errors import ParameterError
from sqlfim.words import percent, plural

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

    from sqlfim import Database
    from sqlfim.api.reporting import Reporting

commands = Commands()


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
        results = chosen_results(shop, run, stream)
        with working(shop, "Listing itemsets"):
            rows = results.itemsets(**question)
        say(results.summary())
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
        results = chosen_results(shop, run, stream)
        with working(shop, "Making rules"):
            rows = results.rules(**question)
        say(results.summary())
        asked = RuleQuestion.among(question)
        confidence = f"confidence {percent(float(asked.min_confidence))} or more"
        if made := len(rows):
            say(f"{plural(made, 'rule')} at {confidence}.")
        else:
            say(
                f"No such rule has {confidence}: lower --min-confidence, "
                "or mine at a lower --min-support."
            )
        extra = [asked.sort, Measure.p_value] if asked.significant else [asked.sort]
        emit(shop, _narrowed(rows, listing.chosen_format(), extra), listing)


@commands.add
def recommend(
    db: Db,
    *,
    items: Annotated[list[str], typer.Argument(metavar="ITEM...", help="What the basket holds.")],
    run: RunId = None,
    stream: StreamName = None,
    question: Annotated[Given, RecommendQuestion, "min_confidence", "min_lift", "sort", "segment"],
    listing: Listing,
    engine: Engine,
) -> None:
    """Rank the items that a basket lacks, each with the best rule that leads to it.

    Example: sqlfim recommend shop.duckdb pasta "olive oil" --min-lift 1.2
    """
    with opened(db, engine) as shop:
        results = chosen_results(shop, run, stream)
        with working(shop, "Recommending"):
            rows = results.recommend(items, **question)
        say(results.summary())
        if not len(rows):
            say("No rule applies to this basket: mine at a lower --min-support.")
        emit(
            shop,
            _narrowed(rows, listing.chosen_format(), [RecommendQuestion.among(question).sort]),
            listing,
        )


def chosen_results(shop: "Database", run: int | None, stream: str | None) -> "Reporting":
    if run is not None and stream is not None:
        raise ParameterError("Give --run or --stream, not both.")
    return shop.run(run) if stream is None else shop.stream(stream)


def _narrowed(
    rules: "DuckDBPyRelation", format: Format, extra: list[Measure]
) -> "DuckDBPyRelation":
    """A table has room for the main measures, and for those that were asked about."""
    if format != Format.table:
        return rules
    hidden = set(Measure) - {"count", "support", "confidence", "lift", *extra}
    return rules.select(*(name for name in rules.columns if name not in hidden))
