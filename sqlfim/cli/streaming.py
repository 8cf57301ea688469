"""`sqlfim stream` and `sqlfim trends`."""

import json
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sqlfim.analysis.text import printable
from sqlfim.cli import loading
from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import OUTPUT, Db, Engine, Listing
from sqlfim.cli.output import TABLE_ROWS, emit, printing
from sqlfim.cli.terminal import opened, say, working
from sqlfim.errors import InputError, NotFoundError, ParameterError
from sqlfim.ingest.options import ReadOptions
from sqlfim.streaming.settings import BATCH_SIZE, Settings

if TYPE_CHECKING:
    import pyarrow as pa

commands = Commands()


class EventFormat(StrEnum):
    table = "table"
    jsonl = "jsonl"


def _option(metavar: str, text: str, panel: str | None = None) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


@commands.add
def stream(
    db: Db,
    *,
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A file, a glob, or - for standard input.")
    ],
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="A new stream, or one to add to.")
    ],
    settings: Annotated[Given, Settings],
    batch_size: Annotated[
        int, _option("N", f"The baskets between one answer and the next ({BATCH_SIZE:,}).")
    ] = BATCH_SIZE,
    again: Annotated[
        bool, typer.Option("--again", help="Add the whole file, even if it was streamed before.")
    ] = False,
    reading: Annotated[Given, ReadOptions],
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            help="Print at most N events a batch.",
            rich_help_panel=OUTPUT,
        ),
    ] = None,
    format: Annotated[
        EventFormat, typer.Option(help="How to print events.", rich_help_panel=OUTPUT)
    ] = EventFormat.table,
    engine: Engine,
) -> None:
    """Keep the frequent itemsets of a window up to date, and print what enters and leaves.

    Example: tail -f clicks.txt | sqlfim stream shop.duckdb - --name clicks --min-support 2%
    """
    printer = _Printer(format, TABLE_ROWS if limit is None and format == "table" else limit)
    with (
        loading.offering_commands(),
        opened(db, engine, create=True) as shop,
    ):
        fed = shop.stream(name, **settings)
        try:
            progress = fed.feed(
                source,
                batch_size=batch_size,
                again=again,
                share_file=True,
                on_events=printer.show,
                on_notice=say,
                **reading,
            )
        except (InputError, NotFoundError, ParameterError):
            # Or the corrected command could be refused for having other settings.
            if not fed.batches:
                fed.drop()
            raise
        if printer.hidden:
            say(f"{printer.hidden:,} events are not shown: --limit N shows more of each batch.")
        say("\n".join([*progress.notes, fed.summary()]))


@commands.add
def trends(
    db: Db,
    *,
    stream: Annotated[str, typer.Option(metavar="NAME", help="The stream.")],
    rare: Annotated[
        str | None, _option("S", "Supports under this are rare (half the minimum support).")
    ] = None,
    listing: Listing,
) -> None:
    """List what is frequent in a stream now but was rare earlier, and the reverse.

    Example: sqlfim trends shop.duckdb --stream clicks --rare 0.1%
    """
    with opened(db) as shop:
        with working(shop, "Comparing"):
            rows = shop.stream(stream).trends(rare=rare)
        emit(shop, rows, listing)


class _Printer:
    """Prints events as they come, so the table's columns have fixed widths."""

    def __init__(self, format: EventFormat, limit: int | None) -> None:
        self.format, self.limit, self.hidden = format, limit, 0
        self._headed = False

    def show(self, events: "pa.Table") -> None:
        import numpy as np

        from sqlfim.analysis.tables import itemset

        if self.limit is not None:
            batch = events["batch"].to_numpy()
            shown = events.filter(np.arange(len(batch)) - batch.searchsorted(batch) < self.limit)
            self.hidden, events = self.hidden + len(events) - len(shown), shown
        lines = []
        for event in events.to_pylist():
            if self.format == EventFormat.jsonl:
                lines.append(json.dumps(event, default=str))
            else:
                when = f"{event['time']:%Y-%m-%d %H:%M:%S}  " if event["time"] else ""
                support = "" if event["support"] is None else f"{event['support']:.4f}"
                if not self._headed:
                    lines.append(
                        f"  batch  {'time'.ljust(21) if when else ''}event    support  items"
                    )
                    self._headed = True
                items = printable(itemset(event["items"]))
                lines.append(f"{event['batch']:7}  {when}{event['event']:7}  {support:>7}  {items}")
        text = "".join(line + "\n" for line in lines)
        with printing():
            sys.stdout.buffer.write(text.encode(sys.stdout.encoding, "backslashreplace"))
