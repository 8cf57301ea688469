"""`sqlfim generate`, `profile`, `bounds`, `evaluate` and `oracle`."""

from typing import Annotated

import typer

from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import DatasetName, Db, Engine, Listing, RunId
from sqlfim.cli.output import emit
from sqlfim.cli.terminal import opened, say, working
from sqlfim.experiments.options import Generation, Judging, Profiling, Shape
from sqlfim.parameters import Question, Sampling
from sqlfim.words import plural

commands = Commands()


@commands.add
def generate(
    db: Db,
    *,
    baskets: Annotated[int, typer.Option(metavar="N", help="How many to make.")],
    generation: Annotated[Given, Generation],
    shape: Annotated[Given, Shape],
    engine: Engine,
) -> None:
    """Make a dataset: IBM Quest-style baskets, or another dataset scaled up.

    Example: sqlfim generate big.duckdb --baskets 5000000 --seed 1
    """
    with (
        opened(db, engine, write=True, create="scale" not in generation) as shop,
        working(shop, "Generating"),
    ):
        made = shop.generate(baskets, **generation, **shape)
    say(f"Made {made.name!r}: {plural(made.baskets, 'basket')} of {plural(made.items, 'item')}.")


@commands.add
def profile(
    db: Db,
    *,
    dataset: DatasetName = None,
    question: Annotated[Given, Question, "min_support", "max_size", "level", "where"],
    profiling: Annotated[Given, Profiling],
    listing: Listing,
) -> None:
    """Count the itemsets at each support, and advise which to start with.

    Example: sqlfim profile shop.duckdb --min-support 0.1%
    """
    with opened(db) as shop:
        with working(shop, "Mining"):
            rows = shop.profile(dataset, **question, **profiling)
        # Ordering the rows parts them from their summary, so that the advice can come last.
        emit(shop, rows.order("min_support DESC"), listing)
        say(rows.summary())


@commands.add
def bounds(
    db: Db,
    *,
    dataset: DatasetName = None,
    question: Annotated[Given, Question, "min_support"],
    sampling: Annotated[Given, Sampling, "epsilon", "delta"],
    listing: Listing,
) -> None:
    """Show the sample sizes that the LT and MFI bounds and the certified rule ask for.

    Example: sqlfim bounds shop.duckdb --min-support 1% --epsilon 0.1
    """
    with opened(db) as shop:
        with working(shop, "Counting maximal itemsets"):
            rows = shop.bounds(dataset, **question, **sampling)
        emit(shop, rows, listing)


@commands.add
def evaluate(
    db: Db,
    *,
    run: RunId = None,
    judging: Annotated[Given, Judging, "against", "iterations"],
    listing: Listing,
) -> None:
    """Compare a sampled run with the exact answer.

    Example: sqlfim evaluate shop.duckdb --run 2
    """
    with opened(db) as shop:
        with working(shop, "Mining exactly"):
            rows = shop.evaluate(run, **judging)
        emit(shop, rows, listing)


@commands.add
def oracle(
    db: Db,
    *,
    dataset: DatasetName = None,
    question: Annotated[Given, Question, "min_support"],
    sampling: Annotated[Given, Sampling, "epsilon"],
    judging: Annotated[Given, Judging, "trials", "seed", "against"],
    listing: Listing,
) -> None:
    """Search for the smallest single sample that is close enough to the exact answer.

    Example: sqlfim oracle shop.duckdb --min-support 1% --epsilon 0.1
    """
    with opened(db) as shop:
        with working(shop, "Mining exactly"):
            rows = shop.oracle(dataset, **question, **sampling, **judging)
        emit(shop, rows, listing)
