"""Opens a DuckDB file: waits for its lock, checks its format version, and upgrades it."""

import os
import re
import shutil
import tempfile
import time
import weakref
from contextlib import suppress
from pathlib import Path

import duckdb
from sqlalchemy import Connection, event

from sqlfim.errors import LockedError, StoreError
from sqlfim.store import schema
from sqlfim.store.dialect import wrapped
from sqlfim.store.files import is_database, lock_again, name_in_use
from sqlfim.store.steps import step

#: The Alembic revisions, oldest first. Listed here so that opening a current file needs no Alembic.
FORMATS = ("1", "2")
LOCK_WAIT_SECONDS = 5.0
#: New files are written in a storage format that DuckDB 1.5 can read.
STORAGE_VERSION = "v1.5.0"

# What DuckDB says of a file that another process has, on Unix and on Windows.
_LOCKED = re.compile("Could not set lock|File is already open in|being used by another process")
_HOLDER = re.compile(r"(?:lock is held in|already open in)\s+(.*?\(PID \d+\))")


def open_database(path: Path | None, read_only: bool) -> Connection:
    """A connection to the file (or to memory), whose schema is current."""
    if path is not None:
        _check_file(path, read_only)
    connection = _connect(path, read_only)
    try:
        found = _format(connection)
        if found == FORMATS[-1]:
            return connection
        if found is not None and found not in FORMATS:
            raise StoreError(f"{path} was written by a newer sqlfim (format {found}): upgrade.")
        if not read_only:
            with connection.begin():
                if found is None:
                    schema.create(driver(connection), FORMATS[-1])
                else:
                    schema.upgrade(connection)
            return connection
        if found is None:
            raise StoreError(f"{path} holds nothing of sqlfim's yet: start with `sqlfim load`.")
    except BaseException:
        close_database(connection)
        raise
    close_database(connection)
    assert path is not None
    if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        return _upgraded_copy(path)
    close_database(open_database(path, read_only=False))
    return _connect(path, read_only)


def close_database(connection: Connection) -> None:
    """Close the connection, and with it release the file's lock."""
    try:
        connection.close()
    finally:
        connection.engine.dispose()


def driver(connection: Connection) -> duckdb.DuckDBPyConnection:
    """The DuckDB connection under SQLAlchemy's. It shares the transaction that `begin` opens."""
    raw: duckdb.DuckDBPyConnection = connection.connection.driver_connection  # type: ignore[assignment]
    return raw


def _upgraded_copy(path: Path) -> Connection:
    """An older file that cannot be written to is read through a copy, until the close."""
    folder = tempfile.mkdtemp(prefix="sqlfim-")
    copy = Path(folder, path.name)
    try:
        shutil.copyfile(path, copy)
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{path}.wal", f"{copy}.wal")
        connection = open_database(copy, read_only=True)
    except BaseException:
        shutil.rmtree(folder)
        raise
    remove = weakref.finalize(connection.engine, shutil.rmtree, folder, ignore_errors=True)
    event.listen(connection.engine, "engine_disposed", lambda _: remove())
    return connection


def _check_file(path: Path, read_only: bool) -> None:
    if not path.exists():
        if read_only:
            raise StoreError(f"There is no file {path}.")
        if not path.parent.is_dir():
            raise StoreError(f"There is no folder {path.parent}.")
        return
    # DuckDB would open a CSV or Parquet file as a database in memory, and lose what we write.
    try:
        is_duckdb = is_database(path)
    except PermissionError:
        return  # on Windows a writer shares the file with nobody, and DuckDB will say who it is
    except OSError as error:
        raise StoreError(f"Cannot read {path}: {error.strerror}.") from error
    if not is_duckdb:
        raise StoreError(f"{path} is not a DuckDB database. The database comes first in a command.")
    if not read_only and not os.access(path, os.W_OK):
        raise StoreError(f"{path} is read-only, and this would change it.")


def _connect(path: Path | None, read_only: bool) -> Connection:
    return wrapped(duckdb.connect() if path is None else _wait_for(path, read_only))


def _wait_for(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            return _open_file(path, read_only)
        except (duckdb.ConnectionException, duckdb.ResourceInUseException) as error:
            lock_again(path)  # DuckDB may have opened and closed it, to see what it is
            raise StoreError(
                f"{path} is already open in this process with other settings: close that first."
            ) from error
        except duckdb.Error as error:
            if not _LOCKED.search(str(error)):
                raise StoreError(f"Cannot open {path}: {str(error).splitlines()[0]}") from error
            if time.monotonic() > deadline:
                holder = _HOLDER.search(str(error))
                name = holder[1] if holder else "another process"
                raise LockedError(f"{path} is locked by {name}. Close it there first.") from error
            time.sleep(0.02)


def _open_file(path: Path, read_only: bool) -> duckdb.DuckDBPyConnection:
    # An absolute path keeps DuckDB from reading a name such as `md:x` or `:memory:` as an address.
    file = str(name_in_use(path).absolute())
    if not path.exists():
        duckdb.connect(file, config={"storage_compatibility_version": STORAGE_VERSION}).close()
    if path.name.split(".")[0].lower() not in ("sqlfim", "sqlfim_store"):
        return duckdb.connect(file, read_only=read_only)
    # A catalog is named after its file, and one named like a schema makes that schema ambiguous.
    raw = duckdb.connect(f":memory:{file}")
    quoted = "'" + file.replace("'", "''") + "'"
    raw.execute(f"ATTACH IF NOT EXISTS {quoted} AS baskets (READ_ONLY {read_only})")
    return raw.execute("USE baskets")


def _format(connection: Connection) -> str | None:
    try:
        found = driver(connection).execute(step("store/format").text).fetchone()
    except duckdb.CatalogException:
        return None
    return None if found is None else str(found[0])
