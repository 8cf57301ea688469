"""`sqlfim stream` and `sqlfim trends`."""

import json
import sys
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from sqlfim import kinds
from sqlfim.analysis.formats import TABLE_ROWS
from sqlfim.analysis.text import printable
from sqlfim.cli import loading
from sqlfim.cli.commands import Commands, Given
from sqlfim.cli.options import OUTPUT, Db, Engine, Listing
from sqlfim.cli.output import emit, printing
from sqlfim.cli.terminal import opened, say, working
from sqlfim.errors import InputError, NotFoundError, ParameterError
from sqlfim.ingest.options import DatasetOptions, ReadOptions
from sqlfim.options import Options, flag, option
from sqlfim.streaming.settings import ITEMS_ALONE, FeedOptions, Settings, TrendOptions

if TYPE_CHECKING:
    import pyarrow as pa

    from sqlfim import Database

commands = Commands()

_FOR_DATASETS_ALONE = [
    flag(name)
    for name, declared in DatasetOptions.declared().items()
    if name not in ReadOptions.declared() and declared.kind is not kinds.FLAG
]


class EventFormat(StrEnum):
    table = "table"
    jsonl = "jsonl"


@dataclass(frozen=True)
class EventListing(Options):
    """How the command prints events. In the API, `on_events` gets them all."""

    limit: int | None = option(
        kinds.COUNT_OR_ZERO,
        f"Print at most N events a batch. A table has {TABLE_ROWS} by default.",
        panel=OUTPUT,
    )
    format: EventFormat = option(
        kinds.one_of(EventFormat), "How to print events.", EventFormat.table, panel=OUTPUT
    )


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
    feeding: Annotated[Given, FeedOptions],
    reading: Annotated[Given, ReadOptions],
    # These are taken only so as to say why a stream has no use for them.
    for_datasets: Annotated[str | None, typer.Option(*_FOR_DATASETS_ALONE, hidden=True)] = None,
    listing: EventListing,
    engine: Engine,
) -> None:
    """Keep the frequent itemsets of a window up to date, and print what enters and leaves.

    Example: tail -f clicks.txt | sqlfim stream shop.duckdb - --name clicks --min-support 2%
    """
    if for_datasets is not None:
        raise ParameterError(ITEMS_ALONE)
    printer = _Printer(listing)
    with (
        loading.offering_commands(),
        opened(db, engine, create=True) as shop,
    ):
        is_new = not _has_stream(shop, name)
        fed = shop.stream(name, **settings)
        try:
            fed.feed(
                source,
                share_file=True,
                on_events=printer.show,
                on_notice=say,
                **feeding,
                **reading,
            )
        except (InputError, NotFoundError, ParameterError):
            # Or the corrected command could be refused for having other settings.
            if is_new and not fed.batches:
                fed.drop()
            raise
        if printer.hidden:
            say(f"{printer.hidden:,} events are not shown: --limit N shows more of each batch.")
        say(fed.summary())


@commands.add
def trends(
    db: Db,
    *,
    stream: Annotated[str, typer.Option(metavar="NAME", help="The stream.")],
    asked: Annotated[Given, TrendOptions],
    listing: Listing,
) -> None:
    """List what is frequent in a stream now but was rare earlier, and the reverse.

    Example: sqlfim trends shop.duckdb --stream clicks --rare 0.1%
    """
    with opened(db) as shop:
        with working(shop, "Comparing"):
            rows = shop.stream(stream).trends(**asked)
        emit(shop, rows, listing)


def _has_stream(shop: "Database", name: str) -> bool:
    try:
        shop.stream(name)
    except NotFoundError:
        return False
    return True


class _Printer:
    """Prints events as they come, so the table's columns have fixed widths."""

    def __init__(self, listing: EventListing) -> None:
        self.format, self.limit, self.hidden = listing.format, listing.limit, 0
        if self.limit is None and self.format == EventFormat.table:
            self.limit = TABLE_ROWS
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
