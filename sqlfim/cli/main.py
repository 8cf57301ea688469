"""The `sqlfim` command: its subcommands, and how errors become exit statuses."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from sqlfim import __version__
from sqlfim.cli import (
    demo,
    discovering,
    experiments,
    files,
    linking,
    loading,
    mining,
    reporting,
    results,
    streaming,
)
from sqlfim.cli.commands import Program
from sqlfim.cli.terminal import say
from sqlfim.errors import ParameterError, SqlfimError

app = typer.Typer(
    name="sqlfim",
    cls=Program,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (
    demo,
    loading,
    linking,
    discovering,
    mining,
    results,
    reporting,
    streaming,
    files,
    experiments,
):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"sqlfim {__version__}")
        raise typer.Exit


_VERSION = typer.Option("--version", help="Show the version and exit.", callback=_print_version)


@app.callback()
def sqlfim(version: Annotated[bool, _VERSION] = False) -> None:
    """Find what occurs together in baskets, inside a DuckDB file. Start with `sqlfim demo`."""


class _WithoutPandas:
    """Only Spark needs pandas, but PyArrow imports it if it can, in a third of a second."""

    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas" and "pyspark" not in sys.modules:
            raise ModuleNotFoundError(name)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Windows's code pages lack θ and ε
    sys.meta_path.insert(0, _WithoutPandas())
    # OpenBLAS's idle threads, and collections among the imports, would each add a tenth to a start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="sqlfim")
    except SqlfimError as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, ParameterError) else 1)
    except OSError as error:
        say(f"Error: {error}")
        sys.exit(1)
