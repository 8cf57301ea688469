"""`sqlfim mine` and `sqlfim resume`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sqlfim.cli import options as shared
from sqlfim.cli.output import chosen, emit
from sqlfim.cli.terminal import opened, say, working
from sqlfim.parameters import MAX_ITEMSETS, Method, Only

if TYPE_CHECKING:
    from sqlfim import Database, Run

commands = typer.Typer()

WHICH, SAMPLING, VISTA = "Which itemsets", "Sampling", "VISTA"


def _option(panel: str, metavar: str | None, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel)


Epsilon = Annotated[
    str | None, _option(SAMPLING, "E", "The relative error allowed in a support, such as 0.1.")
]
Delta = Annotated[str | None, _option(SAMPLING, "D", "The chance of failure allowed (0.01).")]
MaxSize = Annotated[int | None, _option(WHICH, "N", "At most this many items in an itemset.")]


@commands.command()
def mine(
    db: shared.Db,
    dataset: shared.DatasetName = None,
    min_support: shared.MinSupport = None,
    min_count: Annotated[
        int | None, typer.Option(metavar="N", help="The least number of baskets.")
    ] = None,
    top_k: Annotated[
        int | None, typer.Option(metavar="K", help="The K most frequent itemsets, and ties.")
    ] = None,
    max_size: MaxSize = None,
    only: Annotated[Only | None, _option(WHICH, None, "Only these, without listing all.")] = None,
    include: Annotated[
        list[str] | None, _option(WHICH, "ITEM", "Only itemsets with all of these items.")
    ] = None,
    exclude: Annotated[list[str] | None, _option(WHICH, "ITEM", "Leave these items out.")] = None,
    by: Annotated[
        str | None, _option(WHICH, "COL", "Mine each value of a kept column on its own.")
    ] = None,
    where: Annotated[
        str | None, _option(WHICH, "SQL", "Only baskets whose kept columns pass this.")
    ] = None,
    max_itemsets: Annotated[int, _option(WHICH, "N", "Refuse a larger answer.")] = MAX_ITEMSETS,
    epsilon: Epsilon = None,
    delta: Delta = None,
    method: Annotated[
        Method | None, _option(SAMPLING, None, "By default exact, or certified with --epsilon.")
    ] = None,
    seed: shared.Seed = None,
    verify: Annotated[
        bool,
        typer.Option(
            "--verify", help="Make the answer exact, on all the data.", rich_help_panel=SAMPLING
        ),
    ] = False,
    sample_size: Annotated[
        int | None, _option(SAMPLING, "N", "The relaxed method's sample (the LT bound).")
    ] = None,
    samplets: Annotated[
        int | None, _option(VISTA, "K", "A samplet is the LT bound over K (1000).")
    ] = None,
    warm_up: Annotated[
        int | None, _option(VISTA, "N", "Iterations before stability is tested (20).")
    ] = None,
    stable_for: Annotated[
        int | None, _option(VISTA, "N", "Stop after this many stable iterations (10).")
    ] = None,
    tolerance: Annotated[
        str | None, _option(VISTA, "S", "The share of new itemsets that is still stable (0.1%).")
    ] = None,
    majority: Annotated[
        str | None, _option(VISTA, "S", "An itemset needs more than this share of votes (0.5).")
    ] = None,
    limit: shared.Limit = None,
    format: shared.OutputFormat = None,
    output: shared.Output = None,
    memory_limit: shared.MemoryLimit = None,
    threads: shared.Threads = None,
    trace: shared.Trace = False,
) -> None:
    """Find the frequent itemsets of a dataset, exactly or from a sample.

    Example: sqlfim mine shop.duckdb --min-support 1% --epsilon 0.1
    """
    chosen(format, output)
    with opened(db, write=True, trace=trace, memory_limit=memory_limit, threads=threads) as shop:
        with working(shop, "Mining"):
            run = shop.mine(
                dataset,
                min_support=min_support,
                min_count=min_count,
                top_k=top_k,
                max_size=max_size,
                only=only,
                include=include,
                exclude=exclude,
                by=by,
                where=where,
                max_itemsets=max_itemsets,
                method=method,
                epsilon=epsilon,
                delta=delta,
                seed=seed,
                verify=verify,
                sample_size=sample_size,
                samplets=samplets,
                warm_up=warm_up,
                stable_for=stable_for,
                tolerance=tolerance,
                majority=majority,
            )
        _show(shop, run, format, output, limit)


@commands.command()
def resume(
    db: shared.Db,
    run: Annotated[
        int | None, typer.Option(metavar="ID", help="By default, the latest unfinished run.")
    ] = None,
    limit: shared.Limit = None,
    format: shared.OutputFormat = None,
    output: shared.Output = None,
    memory_limit: shared.MemoryLimit = None,
    threads: shared.Threads = None,
    trace: shared.Trace = False,
) -> None:
    """Finish a run that was interrupted, with the result that it would have had.

    Example: sqlfim resume shop.duckdb
    """
    chosen(format, output)
    with opened(db, write=True, trace=trace, memory_limit=memory_limit, threads=threads) as shop:
        with working(shop, "Resuming"):
            finished = shop.resume(run)
        _show(shop, finished, format, output, limit)


def _show(
    shop: "Database",
    run: "Run",
    format: shared.Format | None,
    output: Path | None,
    limit: int | None,
) -> None:
    say(run.summary())
    emit(shop, run.itemsets(), format, output, limit)
