"""`sqlfim stream` and `sqlfim trends`."""

import json
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sqlfim.analysis.text import printable
from sqlfim.cli import loading
from sqlfim.cli import options as shared
from sqlfim.cli.output import TABLE_ROWS, chosen, emit, printing
from sqlfim.cli.terminal import opened, say, working
from sqlfim.errors import InputError, NotFoundError, ParameterError
from sqlfim.streaming.settings import BATCH_SIZE, KEEP_EVENTS, MAX_ITEMSETS

if TYPE_CHECKING:
    import pyarrow as pa

commands = typer.Typer()


class EventFormat(StrEnum):
    table = "table"
    jsonl = "jsonl"


def _option(metavar: str, text: str, panel: str | None = None) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel=panel, show_default=False)


KEPT = "What is kept"


@commands.command()
def stream(
    db: shared.Db,
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A file, a glob, or - for standard input.")
    ],
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="A new stream, or one to add to.")
    ],
    min_support: shared.MinSupport = None,
    window: Annotated[
        str | None,
        typer.Option(
            "--window",
            metavar="WINDOW",
            help="adaptive (the default), cbsw, a number of baskets, or a duration (7d) by --time.",
        ),
    ] = None,
    batch_size: Annotated[
        int, _option("N", f"The baskets between one answer and the next ({BATCH_SIZE:,}).")
    ] = BATCH_SIZE,
    max_size: Annotated[int | None, _option("N", "At most this many items in an itemset.")] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Add the whole file, even if it was streamed before.")
    ] = False,
    history: Annotated[
        str | None, _option("SPAN", "The baskets kept for `sqlfim trends` (four windows).", KEPT)
    ] = None,
    max_itemsets: Annotated[
        int | None, _option("N", f"Skip a larger answer ({MAX_ITEMSETS:,}).", KEPT)
    ] = None,
    keep_events: Annotated[
        int | None, _option("N", f"Keep this many of the latest events ({KEEP_EVENTS:,}).", KEPT)
    ] = None,
    layout: loading.Layout = None,
    basket: loading.Basket = None,
    item: loading.Item = None,
    ignore: loading.Ignore = None,
    time: loading.Time = None,
    time_format: loading.TimeFormat = None,
    keep: loading.Keep = None,
    encoding: loading.Encoding = None,
    fold_case: loading.FoldCase = False,
    separator: loading.Separator = None,
    list_separator: loading.ListSeparator = None,
    header: loading.Header = None,
    skip: loading.Skip = None,
    ids_repeat: Annotated[
        bool, typer.Option("--ids-repeat", help="As for `sqlfim load`.", rich_help_panel="Columns")
    ] = False,
    sheet: loading.Sheet = None,
    limit: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            help="Print at most N events a batch.",
            rich_help_panel=shared.OUTPUT,
        ),
    ] = None,
    format: Annotated[
        EventFormat, typer.Option(help="How to print events.", rich_help_panel=shared.OUTPUT)
    ] = EventFormat.table,
    memory_limit: shared.MemoryLimit = None,
    threads: shared.Threads = None,
    trace: shared.Trace = False,
) -> None:
    """Keep the frequent itemsets of a window up to date, and print what enters and leaves.

    Example: tail -f clicks.txt | sqlfim stream shop.duckdb - --name clicks --min-support 2%
    """
    printer = _Printer(format, TABLE_ROWS if limit is None and format == "table" else limit)
    with (
        loading.offering_commands(),
        opened(db, create=True, trace=trace, memory_limit=memory_limit, threads=threads) as shop,
    ):
        fed = shop.stream(
            name,
            min_support=min_support,
            window=window,
            max_size=max_size,
            history=history,
            time=time,
            fold_case=fold_case or None,
            max_itemsets=max_itemsets,
            keep_events=keep_events,
        )
        try:
            progress = fed.feed(
                source,
                batch_size=batch_size,
                again=again,
                share_file=True,
                on_events=printer.show,
                on_notice=say,
                layout=layout,
                basket=basket or None,
                item=item or None,
                ignore=ignore or None,
                time_format=time_format,
                keep=keep or None,
                encoding=encoding,
                separator=separator,
                list_separator=list_separator,
                header=header,
                skip=skip,
                ids_repeat=ids_repeat,
                sheet=sheet,
            )
        except (InputError, NotFoundError, ParameterError):
            # Or the corrected command could be refused for having other settings.
            if not fed.batches:
                fed.drop()
            raise
        if printer.hidden:
            say(f"{printer.hidden:,} events are not shown: --limit N shows more of each batch.")
        say("\n".join([*progress.notes, fed.summary()]))


@commands.command()
def trends(
    db: shared.Db,
    stream: Annotated[str, typer.Option(metavar="NAME", help="The stream.")],
    rare: Annotated[
        str | None, _option("S", "Supports under this are rare (half the minimum support).")
    ] = None,
    limit: shared.Limit = None,
    format: shared.OutputFormat = None,
    output: shared.Output = None,
) -> None:
    """List what is frequent in a stream now but was rare earlier, and the reverse.

    Example: sqlfim trends shop.duckdb --stream clicks --rare 0.1%
    """
    chosen(format, output)
    with opened(db) as shop:
        with working(shop, "Comparing"):
            rows = shop.stream(stream).trends(rare=rare)
        emit(shop, rows, format, output, limit)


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
