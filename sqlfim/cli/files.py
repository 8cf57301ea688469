"""`sqlfim info`, `sql` and `drop`: the file as a whole."""

from typing import Annotated

import typer

from sqlfim.cli.commands import Commands
from sqlfim.cli.options import Db, Engine, Listing
from sqlfim.cli.output import emit, printing
from sqlfim.cli.terminal import opened, say, working

commands = Commands()


@commands.add
def info(db: Db, listing: Annotated[Listing, "limit"]) -> None:
    """List the file's datasets, runs and streams. `sqlfim sql` exports the views behind them.

    Example: sqlfim info shop.duckdb
    """
    with opened(db) as shop:
        for kind, rows in shop.info().items():
            empty = not len(rows)
            with printing():
                print(f"No {kind}." if empty else f"{kind.capitalize()}:")
            if not empty:
                emit(shop, rows, listing)


@commands.add
def sql(
    db: Db,
    *,
    query: Annotated[str, typer.Argument(metavar="QUERY", show_default=False)],
    write: Annotated[bool, typer.Option("--write", help="Let it change the file.")] = False,
    listing: Listing,
    engine: Engine,
) -> None:
    """Run a query. sqlfim's views are in the schema `sqlfim`.

    Example: sqlfim sql shop.duckdb "FROM sqlfim.latest_itemsets WHERE size > 2"
    """
    with opened(db, engine, write=write) as shop:
        with working(shop, "Running the query"):
            rows = shop.sql(query)
        if rows is not None:
            emit(shop, rows, listing)


@commands.add
def drop(
    db: Db,
    *,
    dataset: Annotated[
        str | None, typer.Option(metavar="NAME", help="The dataset to remove. Its runs stay.")
    ] = None,
    run: Annotated[int | None, typer.Option(metavar="ID", help="The run to remove.")] = None,
    stream: Annotated[
        str | None, typer.Option(metavar="NAME", help="The stream to remove.")
    ] = None,
) -> None:
    """Remove one dataset, run or stream.

    Example: sqlfim drop shop.duckdb --run 3
    """
    with opened(db, write=True) as shop:
        shop.drop(dataset=dataset, run=run, stream=stream)
    say(f"Dropped run {run}." if run is not None else f"Dropped {dataset or stream!r}.")
