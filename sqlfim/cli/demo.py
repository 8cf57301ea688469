"""`sqlfim demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from sqlfim.cli.commands import Commands
from sqlfim.cli.options import Listing
from sqlfim.cli.output import emit, printing
from sqlfim.cli.terminal import opened, printable, say, working
from sqlfim.experiments.options import DEMO_BASKETS

commands = Commands()

NEXT = """
Try next:
  sqlfim findings {db}
  sqlfim itemsets {db} --contains parmesan --sort value
  sqlfim rules {db} --min-confidence 0.8
  sqlfim recommend {db} spaghetti basil
  sqlfim report {db} --output report.html
  sqlfim sql {db} "FROM sqlfim.latest_itemsets WHERE size = 4"
  sqlfim mine {db} --dataset 'demo shop' --min-support 0.5% --epsilon 0.1"""


@commands.add
def demo(
    db: Annotated[Path, typer.Argument(metavar="DB", help="The file to make.")] = Path(
        "demo.duckdb"
    ),
    baskets: Annotated[
        int, typer.Option(metavar="N", min=1, help="The shop's size.")
    ] = DEMO_BASKETS,
) -> None:
    """Make up a shop's baskets, mine them exactly and from samples, and compare the answers.

    Example: sqlfim demo
    """
    say(f"Making {baskets:,} baskets in {db}, and mining them at 2% support in three ways.")
    with opened(db, create=True) as shop:
        with working(shop, "Making baskets"):
            compared = shop.demo(baskets)
        with printing():
            print("\nBought together most often:")
        largest = shop.run().itemsets().filter("size > 2").select("items, count, support")
        emit(shop, largest, Listing(limit=6))
        with printing():
            print("\nThe samples against the exact answer, with a 10% error allowed:")
        emit(shop, compared, Listing())
        certified = shop.run(compared.select("run").fetchall()[1][0])
        with printing():
            print(f"\nThe certified run: {certified.guarantee}")
            print(NEXT.format(db=printable(shlex.quote(str(db)))))
