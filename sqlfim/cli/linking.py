"""`sqlfim link`."""

from typing import Annotated

from typer import Argument, Option

from sqlfim.cli.commands import Commands
from sqlfim.cli.options import Db, Engine
from sqlfim.cli.terminal import opened, say, working
from sqlfim.words import plural

commands = Commands()


@commands.add
def link(
    db: Db,
    *,
    url: Annotated[
        str,
        Argument(metavar="URL", help="postgresql://..., a Spark master, or sc://... for Connect."),
    ],
    table: Annotated[str, Option("--table", metavar="TABLE", help="A table or view, as in SQL.")],
    item: Annotated[
        str, Option(metavar="COL", help="An array of items, or in a long table one item.")
    ],
    basket: Annotated[
        list[str] | None, Option(metavar="COL", help="A long table's basket id. Repeatable.")
    ] = None,
    name: Annotated[
        str | None, Option("--name", metavar="NAME", help="By default, the table's.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Replace the dataset of that name.")] = False,
    engine: Engine,
) -> None:
    """Register a table in PostgreSQL or Spark as a dataset, to mine it where it is.

    No password is stored: later commands take it from PGPASSWORD or ~/.pgpass.

    Example: sqlfim link shop.duckdb postgresql://ann@dw/shop --table sales --basket id --item sku
    """
    with opened(db, engine, create=True) as shop, working(shop, "Linking"):
        dataset = shop.link(url, name, table=table, basket=basket, item=item, replace=replace)
    size = f"{plural(dataset.baskets, 'basket')} of {plural(dataset.items, 'item')}"
    say(f"Linked {dataset.name!r}: {size}.")
