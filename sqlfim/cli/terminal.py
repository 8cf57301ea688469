"""Standard error: summaries, progress and traces. Also opens the database for a command."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import sqlfim
from sqlfim.analysis.text import printable as printable
from sqlfim.cli.options import Engine

if TYPE_CHECKING:
    from sqlfim.store.store import Traced


def say(message: str) -> None:
    """Print a summary or an error."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


@contextmanager
def opened(
    path: Path, engine: Engine | None = None, *, write: bool = False, create: bool = False
) -> Iterator["sqlfim.Database"]:
    """The database for one command: read-only unless it must `write`, or may `create` the file."""
    is_new = not path.exists()
    if is_new and not create:
        raise sqlfim.StoreError(f"There is no file {path}.")
    engine = engine or Engine()
    database = sqlfim.connect(
        path,
        read_only=not (write or create),
        memory_limit=engine.memory_limit,
        threads=engine.threads,
        trace=_print_step if engine.trace else None,
    )
    with _plain_warnings(), database:
        try:
            yield database
        except BaseException:
            if is_new:
                _remove_if_empty(database, path)
            raise


def _remove_if_empty(database: "sqlfim.Database", path: Path) -> None:
    """A command that fails leaves no new file behind, unless something is in it by now."""
    with suppress(sqlfim.SqlfimError):
        if not any(map(len, database.info().values())):
            database.close()
            path.unlink(missing_ok=True)
            path.with_name(f"{path.name}.wal").unlink(missing_ok=True)


@contextmanager
def working(database: "sqlfim.Database", activity: str) -> Iterator[None]:
    """Show on a terminal what the block is doing, and for how long it has run."""
    with _spinner(activity) as show, database.reporting(show):
        yield


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Print what the API warns of as a line of its own, without Python's file and line."""
    with warnings.catch_warnings(action="always", category=sqlfim.DataWarning):
        warnings.showwarning = lambda message, *_, **__: say(str(message))
        yield


@contextmanager
def _spinner(activity: str) -> Iterator[Callable[[str], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as display:
        task = display.add_task(activity)
        yield lambda text: display.update(task, description=printable(text))


def _print_step(traced: "Traced") -> None:
    say(f"-- {traced.step}: {traced.seconds * 1000:,.1f} ms\n{traced.sql};\n")
