"""`sqlfim findings` and `sqlfim compare`."""

from typing import Annotated

from typer import Argument

from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import DatasetName, Db, Engine, Listing
from sqlfim.cli.output import emit
from sqlfim.cli.terminal import opened, working
from sqlfim.discovery.options import CompareQuestion, FindingsQuestion

commands = Commands()


@commands.add
def findings(
    db: Db,
    *,
    dataset: DatasetName = None,
    question: Annotated[Given, FindingsQuestion],
    listing: Listing,
    engine: Engine,
) -> None:
    """List the families of items that go together, the strongest first. It needs no threshold.

    Example: sqlfim findings shop.duckdb --where "country = 'France'"
    """
    with opened(db, engine) as shop:
        with working(shop, "Looking for findings"):
            rows = shop.findings(dataset, **question)
        emit(shop, rows, listing)


@commands.add
def compare(
    db: Db,
    *,
    a: Annotated[str, Argument(metavar="A", help="A SQL condition on the kept columns.")],
    b: Annotated[str | None, Argument(metavar="[B]", help="Another. By default, NOT A.")] = None,
    dataset: DatasetName = None,
    question: Annotated[Given, CompareQuestion],
    listing: Listing,
    engine: Engine,
) -> None:
    """List the itemsets that differ between two groups of baskets, the largest gap first.

    Example: sqlfim compare shop.duckdb "country = 'France'" "country = 'Germany'"
    """
    with opened(db, engine) as shop:
        with working(shop, "Comparing"):
            rows = shop.compare(a, b, dataset=dataset, **question)
        emit(shop, rows, listing)
