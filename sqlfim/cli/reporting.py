"""`sqlfim report`."""

from pathlib import Path
from typing import Annotated

import typer

from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import Db, Engine, RunId, StreamName
from sqlfim.cli.results import chosen_results
from sqlfim.cli.terminal import opened, say, working
from sqlfim.report.options import ReportQuestion

commands = Commands()


@commands.add
def report(
    db: Db,
    *,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The HTML file to write.")],
    run: RunId = None,
    stream: StreamName = None,
    question: Annotated[Given, ReportQuestion],
    engine: Engine,
) -> None:
    """Write one HTML page that works offline, for a reader to explore the results in.

    Example: sqlfim report shop.duckdb --output report.html
    """
    with opened(db, engine) as shop, working(shop, "Writing the report"):
        chosen_results(shop, run, stream).report(output, **question)
    say(f"Wrote {output}: open it in a browser.")
