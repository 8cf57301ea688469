"""Commands that read a run or a stream: `itemsets`, `rules`, `recommend` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sqlfim.analysis.formats import Format
from sqlfim.analysis.questions import ALPHA, MAX_RULES, MIN_CONFIDENCE, REPORT_CONFIDENCE, Measure
from sqlfim.cli import options as shared
from sqlfim.cli.output import chosen, emit
from sqlfim.cli.terminal import opened, say, working
from sqlfim.errors import ParameterError

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

    from sqlfim import Database
    from sqlfim.api.results import Results

commands = typer.Typer()


def _flag(name: str, text: str) -> Any:
    return typer.Option(name, help=text)


def _value(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


Segment = Annotated[
    str | None, _value("NAME", "One segment of a --by run; '' is that of missing values.")
]
MinConfidence = Annotated[str, _value("C", "The least confidence, as 0.5 or 50%.")]
MinLift = Annotated[str | None, _value("L", "The least lift; above 1, items attract.")]
Sort = Annotated[Measure, _value("MEASURE", f"Best first by one of: {', '.join(Measure)}.")]


@commands.command()
def itemsets(
    db: shared.Db,
    run: shared.RunId = None,
    stream: shared.StreamName = None,
    closed: Annotated[bool, _flag("--closed", "No superset has the same count.")] = False,
    maximal: Annotated[bool, _flag("--maximal", "No superset is frequent.")] = False,
    generators: Annotated[bool, _flag("--generators", "No subset has the same count.")] = False,
    contains: Annotated[list[str] | None, _value("ITEM", "With all of these items.")] = None,
    min_size: Annotated[int | None, _value("N", "With at least this many items.")] = None,
    max_size: Annotated[int | None, _value("N", "With at most this many items.")] = None,
    segment: Segment = None,
    limit: shared.Limit = None,
    format: shared.OutputFormat = None,
    output: shared.Output = None,
    memory_limit: shared.MemoryLimit = None,
    threads: shared.Threads = None,
    trace: shared.Trace = False,
) -> None:
    """List a run's or a stream's itemsets, the most frequent first.

    Example: sqlfim itemsets shop.duckdb --maximal --contains milk
    """
    format = chosen(format, output)
    with opened(db, trace=trace, memory_limit=memory_limit, threads=threads) as shop:
        results = _results(shop, run, stream)
        with working(shop, "Listing itemsets"):
            rows = results.itemsets(
                closed=closed,
                maximal=maximal,
                generators=generators,
                contains=contains,
                min_size=min_size,
                max_size=max_size,
                segment=segment,
            )
        say(results.summary())
        emit(shop, rows, format, output, limit)


@commands.command()
def rules(
    db: shared.Db,
    run: shared.RunId = None,
    stream: shared.StreamName = None,
    min_confidence: MinConfidence = str(MIN_CONFIDENCE),
    min_lift: MinLift = None,
    antecedent: Annotated[
        list[str] | None, _value("ITEM", "With all of these on the left.")
    ] = None,
    consequent: Annotated[
        list[str] | None, _value("ITEM", "With all of these on the right.")
    ] = None,
    max_consequent: Annotated[int | None, _value("N", "At most N items on the right.")] = None,
    non_redundant: Annotated[
        bool, _flag("--non-redundant", "Drop a rule that a simpler one matches or beats.")
    ] = False,
    significant: Annotated[
        bool, _flag("--significant", "Drop what chance explains, given the number of rules.")
    ] = False,
    alpha: Annotated[str, _value("A", "The level of --significant, over all rules.")] = str(ALPHA),
    sort: Sort = Measure.lift,
    segment: Segment = None,
    max_rules: Annotated[int, _value("N", "Refuse a larger answer.")] = MAX_RULES,
    limit: shared.Limit = None,
    format: shared.OutputFormat = None,
    output: shared.Output = None,
    memory_limit: shared.MemoryLimit = None,
    threads: shared.Threads = None,
    trace: shared.Trace = False,
) -> None:
    """List association rules. The table has the main measures, and other formats have all.

    Example: sqlfim rules shop.duckdb --min-confidence 30% --consequent milk --non-redundant
    """
    format = chosen(format, output)
    with opened(db, trace=trace, memory_limit=memory_limit, threads=threads) as shop:
        results = _results(shop, run, stream)
        with working(shop, "Making rules"):
            rows = results.rules(
                min_confidence=min_confidence,
                min_lift=min_lift,
                antecedent=antecedent,
                consequent=consequent,
                max_consequent=max_consequent,
                non_redundant=non_redundant,
                significant=significant,
                alpha=alpha,
                sort=sort,
                segment=segment,
                max_rules=max_rules,
            )
        say(results.summary())
        if made := len(rows):
            say(f"{made:,} rule{'s' * (made > 1)} at confidence {min_confidence} or more.")
        else:
            say(
                f"No such rule has confidence {min_confidence} or more: lower --min-confidence, "
                "or mine at a lower --min-support."
            )
        extra = [sort, Measure.p_value] if significant else [sort]
        emit(shop, _narrowed(rows, format, extra), format, output, limit)


@commands.command()
def recommend(
    db: shared.Db,
    items: Annotated[list[str], typer.Argument(metavar="ITEM...", help="What the basket holds.")],
    run: shared.RunId = None,
    stream: shared.StreamName = None,
    min_confidence: MinConfidence = "0",
    min_lift: MinLift = None,
    sort: Sort = Measure.confidence,
    segment: Segment = None,
    limit: shared.Limit = None,
    format: shared.OutputFormat = None,
    output: shared.Output = None,
    memory_limit: shared.MemoryLimit = None,
    threads: shared.Threads = None,
    trace: shared.Trace = False,
) -> None:
    """Rank the items that a basket lacks, each with the best rule that leads to it.

    Example: sqlfim recommend shop.duckdb pasta "olive oil" --min-lift 1.2
    """
    format = chosen(format, output)
    with opened(db, trace=trace, memory_limit=memory_limit, threads=threads) as shop:
        results = _results(shop, run, stream)
        with working(shop, "Recommending"):
            rows = results.recommend(
                items, min_confidence=min_confidence, min_lift=min_lift, sort=sort, segment=segment
            )
        say(results.summary())
        if not len(rows):
            say("No rule applies to this basket: mine at a lower --min-support.")
        emit(shop, _narrowed(rows, format, [sort]), format, output, limit)


@commands.command()
def report(
    db: shared.Db,
    output: Annotated[Path, _value("FILE", "The HTML file to write.")],
    run: shared.RunId = None,
    stream: shared.StreamName = None,
    min_confidence: MinConfidence = str(REPORT_CONFIDENCE),
    segment: Segment = None,
    memory_limit: shared.MemoryLimit = None,
    threads: shared.Threads = None,
    trace: shared.Trace = False,
) -> None:
    """Write one HTML page that works offline: the top items, the rules and their charts.

    Example: sqlfim report shop.duckdb --output report.html
    """
    with (
        opened(db, trace=trace, memory_limit=memory_limit, threads=threads) as shop,
        working(shop, "Writing the report"),
    ):
        _results(shop, run, stream).report(output, min_confidence=min_confidence, segment=segment)
    say(f"Wrote {output}: open it in a browser.")


def _results(shop: "Database", run: int | None, stream: str | None) -> "Results":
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
