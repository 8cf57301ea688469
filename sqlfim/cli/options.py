"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from sqlfim.analysis.formats import Format as Format

ENGINE, OUTPUT = "Engine", "Output"

Db = Annotated[Path, Argument(metavar="DB", help="The DuckDB file.", show_default=False)]
DatasetName = Annotated[
    str | None, Option("--dataset", metavar="NAME", help="Needed if the file has several.")
]
RunId = Annotated[
    int | None, Option("--run", metavar="ID", help="By default, the latest finished run.")
]
StreamName = Annotated[
    str | None, Option("--stream", metavar="NAME", help="A stream's present, in place of a run.")
]
MinSupport = Annotated[
    str | None, Option(metavar="S", help="The least share of baskets, as 0.01 or 1%.")
]
Seed = Annotated[int | None, Option(metavar="N", help="The same seed repeats the result.")]

Trace = Annotated[
    bool, Option("--trace", help="Print each SQL step with its time.", rich_help_panel=ENGINE)
]
MemoryLimit = Annotated[
    str | None,
    Option(metavar="SIZE", help="Such as 2GB. Past it, work spills.", rich_help_panel=ENGINE),
]
Threads = Annotated[
    int | None, Option(metavar="N", min=1, help="By default, one a core.", rich_help_panel=ENGINE)
]

Limit = Annotated[
    int | None, Option(metavar="N", min=0, help="List the first N rows.", rich_help_panel=OUTPUT)
]
OutputFormat = Annotated[
    Format | None,
    Option("--format", help="By default, a table, or as --output ends.", rich_help_panel=OUTPUT),
]
Output = Annotated[
    Path | None, Option(metavar="FILE", help="Write to this file.", rich_help_panel=OUTPUT)
]
