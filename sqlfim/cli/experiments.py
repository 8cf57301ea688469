"""`sqlfim generate`, `profile`, `bounds`, `evaluate` and `oracle`."""

from typing import Annotated

import typer

from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import DatasetName, Db, Engine, Listing, RunId
from sqlfim.cli.output import emit
from sqlfim.cli.terminal import opened, say, working
from sqlfim.experiments.options import Shape
from sqlfim.parameters import Question, Sampling
from sqlfim.words import plural

commands = Commands()

Support = Annotated[str, typer.Option(metavar="S", help="As 0.01 or 1%.", show_default=False)]
Against = Annotated[
    int | None,
    typer.Option(metavar="ID", help="An exact run at (1−ε)θ or below, to spare mining one."),
]


@commands.add
def generate(
    db: Db,
    *,
    baskets: Annotated[int, typer.Option(metavar="N", help="How many to make.")],
    name: Annotated[str | None, typer.Option(help="The new dataset's name.")] = None,
    scale: Annotated[
        str | None, typer.Option(metavar="DATASET", help="Make whole shuffled copies of this.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed repeats the data.")] = 0,
    replace: Annotated[bool, typer.Option("--replace", help="Replace that dataset.")] = False,
    shape: Annotated[Given, Shape],
    engine: Engine,
) -> None:
    """Make a dataset: IBM Quest-style baskets, or another dataset scaled up.

    Example: sqlfim generate big.duckdb --baskets 5000000 --seed 1
    """
    with (
        opened(db, engine, write=True, create=not scale) as shop,
        working(shop, "Generating"),
    ):
        made = shop.generate(baskets, name, scale=scale, seed=seed, replace=replace, **shape)
    say(f"Made {made.name!r}: {plural(made.baskets, 'basket')} of {plural(made.items, 'item')}.")


@commands.add
def profile(
    db: Db,
    *,
    dataset: DatasetName = None,
    question: Annotated[Given, Question, "min_support", "max_size"],
    epsilon: Annotated[str, typer.Option(metavar="E", help="How far `just_below` looks.")] = "1%",
    listing: Listing,
) -> None:
    """Count the itemsets at each support, to choose one, or to find those hard for sampling.

    Example: sqlfim profile shop.duckdb --min-support 0.1%
    """
    with opened(db) as shop:
        with working(shop, "Mining"):
            rows = shop.profile(dataset, epsilon=epsilon, **question)
        emit(shop, rows, listing)


@commands.add
def bounds(
    db: Db,
    *,
    min_support: Support,
    dataset: DatasetName = None,
    sampling: Annotated[Given, Sampling, "epsilon", "delta"],
    listing: Listing,
) -> None:
    """Show the sample sizes that the LT and MFI bounds and the certified rule ask for.

    Example: sqlfim bounds shop.duckdb --min-support 1% --epsilon 0.1
    """
    with opened(db) as shop:
        with working(shop, "Counting maximal itemsets"):
            rows = shop.bounds(dataset, min_support=min_support, **sampling)
        emit(shop, rows, listing)


@commands.add
def evaluate(
    db: Db,
    *,
    run: RunId = None,
    against: Against = None,
    iterations: Annotated[
        bool, typer.Option("--iterations", help="A row for each of VISTA's iterations.")
    ] = False,
    listing: Listing,
) -> None:
    """Compare a sampled run with the exact answer.

    Example: sqlfim evaluate shop.duckdb --run 2
    """
    with opened(db) as shop:
        with working(shop, "Mining exactly"):
            rows = shop.evaluate(run, against=against, iterations=iterations)
        emit(shop, rows, listing)


@commands.add
def oracle(
    db: Db,
    *,
    min_support: Support,
    dataset: DatasetName = None,
    sampling: Annotated[Given, Sampling, "epsilon"],
    trials: Annotated[int, typer.Option(metavar="N", help="Draws that must all pass.")] = 5,
    seed: Annotated[int, typer.Option(metavar="N", help="The first draw's seed.")] = 0,
    against: Against = None,
    listing: Listing,
) -> None:
    """Search for the smallest single sample that gives an ε-close answer.

    Example: sqlfim oracle shop.duckdb --min-support 1% --epsilon 0.1
    """
    with opened(db) as shop:
        with working(shop, "Mining exactly"):
            rows = shop.oracle(
                dataset,
                min_support=min_support,
                trials=trials,
                seed=seed,
                against=against,
                **sampling,
            )
        passed = rows.filter("epsilon_close").select("sample_size").fetchall()
        say(f"The smallest sample that passed: {min(passed)[0]:,}." if passed else "None passed.")
        emit(shop, rows, listing)
