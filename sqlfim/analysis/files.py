"""Output files: written whole or not at all, and never over the user's data."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlfim.errors import ConflictError, StoreError
from sqlfim.kinds import file_path
from sqlfim.store.files import is_database
from sqlfim.store.steps import step
from sqlfim.store.store import Store

File = str | PathLike[str]


@contextmanager
def replacing(store: Store, output: File) -> Iterator[Path]:
    """A draft to write, which takes the place of `output` if the block ends well."""
    named = file_path(output, "--output")
    try:
        # A device or a pipe is written into: to rename a file over it would destroy it.
        special = named.exists() and not named.is_file()
        target = named if special else named.resolve()
        _check(store, target)
        with TemporaryDirectory(prefix=".sqlfim-", dir=None if special else target.parent) as room:
            draft = Path(room, "draft" + named.suffix)
            yield draft
            if special:
                with draft.open("rb") as written, target.open("wb") as device:
                    shutil.copyfileobj(written, device)
                return
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise StoreError(f"Cannot write {output}: {error.strerror}.") from error


def _check(store: Store, target: Path) -> None:
    guarded = {
        Path(path): "a source of baskets" for (path,) in store.rows(step("analysis/sources"))
    }
    if store.path:
        database = store.path.resolve()
        guarded |= {database: "the database", Path(f"{database}.wal"): "the database's log"}
    for path, role in guarded.items():
        if path == target or (path.exists() and target.exists() and path.samefile(target)):
            raise ConflictError(f"{target} is {role}: choose another --output.")
    if target.is_file() and is_database(target):
        raise ConflictError(f"{target} is a DuckDB database: choose another --output.")
