"""`sqlfim link`."""

from typing import Annotated

from typer import Argument

from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import Db, Engine
from sqlfim.cli.terminal import opened, say, working
from sqlfim.remote.options import LinkOptions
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
    linking: Annotated[Given, LinkOptions],
    engine: Engine,
) -> None:
    """Register a table in PostgreSQL or Spark as a dataset, to mine it where it is.

    No password is stored: later commands take it from PGPASSWORD or ~/.pgpass.

    Example: sqlfim link shop.duckdb postgresql://ann@dw/shop --table sales --basket id --item sku
    """
    with opened(db, engine, create=True) as shop, working(shop, "Linking"):
        dataset = shop.link(url, **linking)
    size = f"{plural(dataset.baskets, 'basket')} of {plural(dataset.items, 'item')}"
    say(f"Linked {dataset.name!r}: {size}.")
