"""`sqlfim generate`, `profile`, `bounds`, `evaluate` and `oracle`."""

from typing import Annotated, Any

import typer

from sqlfim.cli import options as shared
from sqlfim.cli.mining import Delta, Epsilon, MaxSize
from sqlfim.cli.output import chosen, emit
from sqlfim.cli.terminal import opened, say, working
from sqlfim.words import some

commands = typer.Typer()

Support = Annotated[str, typer.Option(metavar="S", help="As 0.01 or 1%.", show_default=False)]
Against = Annotated[
    int | None,
    typer.Option(metavar="ID", help="An exact run at (1−ε)θ or below, to spare mining one."),
]


def _quest(text: str) -> Any:
    return typer.Option(metavar="N", help=text, rich_help_panel="Quest")


@commands.command()
def generate(
    db: shared.Db,
    baskets: Annotated[int, typer.Option(metavar="N", help="How many to make.")],
    name: Annotated[str | None, typer.Option(help="The new dataset's name.")] = None,
    scale: Annotated[
        str | None, typer.Option(metavar="DATASET", help="Make whole shuffled copies of this.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed repeats the data.")] = 0,
    replace: Annotated[bool, typer.Option("--replace", help="Replace that dataset.")] = False,
    items: Annotated[int | None, _quest("The number of items (1000).")] = None,
    length: Annotated[float | None, _quest("A basket's mean length (10).")] = None,
    max_length: Annotated[int | None, _quest("The longest basket.")] = None,
    patterns: Annotated[int | None, _quest("The number of patterns (2000).")] = None,
    pattern_length: Annotated[float | None, _quest("A pattern's mean length (4).")] = None,
    memory_limit: shared.MemoryLimit = None,
    threads: shared.Threads = None,
) -> None:
    """Make a dataset: IBM Quest-style baskets, or another dataset scaled up.

    Example: sqlfim generate big.duckdb --baskets 5000000 --seed 1
    """
    with (
        opened(
            db, write=True, create=not scale, memory_limit=memory_limit, threads=threads
        ) as shop,
        working(shop, "Generating"),
    ):
        made = shop.generate(
            baskets,
            name,
            scale=scale,
            seed=seed,
            replace=replace,
            items=items,
            length=length,
            max_length=max_length,
            patterns=patterns,
            pattern_length=pattern_length,
        )
    say(f"Made {made.name!r}: {some(made.baskets, 'basket')} of {some(made.items, 'item')}.")


@commands.command()
def profile(
    db: shared.Db,
    dataset: shared.DatasetName = None,
    min_support: shared.MinSupport = None,
    epsilon: Annotated[str, typer.Option(metavar="E", help="How far `just_below` looks.")] = "1%",
    max_size: MaxSize = None,
    limit: shared.Limit = None,
    format: shared.OutputFormat = None,
    output: shared.Output = None,
) -> None:
    """Count the itemsets at each support, to choose one, or to find those hard for sampling.

    Example: sqlfim profile shop.duckdb --min-support 0.1%
    """
    chosen(format, output)
    with opened(db) as shop:
        with working(shop, "Mining"):
            rows = shop.profile(
                dataset, min_support=min_support, epsilon=epsilon, max_size=max_size
            )
        emit(shop, rows, format, output, limit)


@commands.command()
def bounds(
    db: shared.Db,
    min_support: Support,
    dataset: shared.DatasetName = None,
    epsilon: Epsilon = None,
    delta: Delta = None,
    limit: shared.Limit = None,
    format: shared.OutputFormat = None,
    output: shared.Output = None,
) -> None:
    """Show the sample sizes that the LT and MFI bounds and the certified rule ask for.

    Example: sqlfim bounds shop.duckdb --min-support 1% --epsilon 0.1
    """
    chosen(format, output)
    with opened(db) as shop:
        with working(shop, "Counting maximal itemsets"):
            rows = shop.bounds(dataset, min_support=min_support, epsilon=epsilon, delta=delta)
        emit(shop, rows, format, output, limit)


@commands.command()
def evaluate(
    db: shared.Db,
    run: shared.RunId = None,
    against: Against = None,
    iterations: Annotated[
        bool, typer.Option("--iterations", help="A row for each of VISTA's iterations.")
    ] = False,
    limit: shared.Limit = None,
    format: shared.OutputFormat = None,
    output: shared.Output = None,
) -> None:
    """Compare a sampled run with the exact answer.

    Example: sqlfim evaluate shop.duckdb --run 2
    """
    chosen(format, output)
    with opened(db) as shop:
        with working(shop, "Mining exactly"):
            rows = shop.evaluate(run, against=against, iterations=iterations)
        emit(shop, rows, format, output, limit)


@commands.command()
def oracle(
    db: shared.Db,
    min_support: Support,
    dataset: shared.DatasetName = None,
    epsilon: Epsilon = None,
    trials: Annotated[int, typer.Option(metavar="N", help="Draws that must all pass.")] = 5,
    seed: Annotated[int, typer.Option(metavar="N", help="The first draw's seed.")] = 0,
    against: Against = None,
    limit: shared.Limit = None,
    format: shared.OutputFormat = None,
    output: shared.Output = None,
) -> None:
    """Search for the smallest single sample that gives an ε-close answer.

    Example: sqlfim oracle shop.duckdb --min-support 1% --epsilon 0.1
    """
    chosen(format, output)
    with opened(db) as shop:
        with working(shop, "Mining exactly"):
            rows = shop.oracle(
                dataset,
                min_support=min_support,
                epsilon=epsilon,
                trials=trials,
                seed=seed,
                against=against,
            )
        passed = rows.filter("epsilon_close").select("sample_size").fetchall()
        say(f"The smallest sample that passed: {min(passed)[0]:,}." if passed else "None passed.")
        emit(shop, rows, format, output, limit)
