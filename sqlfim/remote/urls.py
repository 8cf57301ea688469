"""Database URLs. A password stays in this process: out of the file, and out of every message."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from sqlfim.errors import InputError, ParameterError, StoreError
from sqlfim.store.files import is_database

_SECRET_OPTION = re.compile("password|passwd|pwd|secret|token", re.IGNORECASE)
#: A URL up to its options: the scheme, perhaps a user, the host, and perhaps a port and a database.
_BEFORE_OPTIONS = re.compile(r"[\w+]+://([^/?@]*@)?(\[[^/?]*\]|[^/?@:]*)(:\d+)?(/[^?@]*)?\?")
#: SQL states that are no fault of the request: a lost connection, a deadlock, a lack of resources,
#: a wait for a lock, and a timeout or an operator's cancel.
_PASSING_STATES = ("08", "40", "53", "55P03", "57")


def is_url(source: object) -> bool:
    return isinstance(source, str) and re.match(r"jdbc:|[\w+]+://", source) is not None


def parsed(text: str) -> URL:
    advice = "A URL is like postgresql://user@host:5432/shop. Write an @ in a password as %40."
    if start := _BEFORE_OPTIONS.match(text):
        # SQLAlchemy would take all that comes before an @ in an option for the user's name.
        text = start[0] + text[start.end() :].replace("@", "%40")
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise ParameterError(advice) from None
    if url.password is not None and "@" in text.split(":", 2)[2].partition("@")[2]:
        raise ParameterError(advice)  # the rest of the password would pass for the host
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    return url


def public(url: URL) -> str:
    """The URL without its secrets."""
    options = {name: value for name, value in url.query.items() if not _SECRET_OPTION.search(name)}
    parts = url.username, None, url.host, url.port, url.database
    return URL.create(url.drivername, *parts, options).render_as_string()


def connected(url: URL) -> Connection:
    """A connection of its own, which only reads, and sends a statement as it is written."""
    backend = url.get_backend_name()
    if backend in ("sqlite", "duckdb"):
        url = _existing_file(url)
    with translated():
        try:
            engine = create_engine(url, poolclass=NullPool)
        except ImportError as error:
            package = "sqlfim's extra `postgres`" if error.name == "psycopg" else error.name
            raise InputError(f"This URL needs a driver: install {package}.") from None
        connection = engine.connect().execution_options(no_parameters=True)
        if backend == "postgresql":
            connection.execution_options(postgresql_readonly=True)
        elif backend == "sqlite":
            connection.exec_driver_sql("PRAGMA query_only = ON")
        return connection


def _existing_file(url: URL) -> URL:
    """The URL of a database in a file, which its driver would create if the name were mistyped."""
    if url.query.get("uri"):  # SQLite's own kind of address, which has a mode for reading
        return url.update_query_dict({"mode": "ro"})
    path = Path(url.database or "")
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if url.get_backend_name() == "sqlite" and is_database(path):
        raise InputError(f"{path} is a DuckDB database, and not SQLite's.")
    return url


@contextmanager
def translated() -> Iterator[None]:
    """A lost connection or a timeout is a `StoreError`, which leaves a run to be resumed."""
    try:
        yield
    except SQLAlchemyError as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        reason = str(cause).strip().partition("\n")[0].rstrip(".")
        if isinstance(error, DBAPIError) and (error.connection_invalidated or not error.statement):
            hint = " Set PGPASSWORD, or use ~/.pgpass." if "no password supplied" in reason else ""
            raise StoreError(f"No connection to the database: {reason}.{hint}") from None
        if str(getattr(cause, "sqlstate", "")).startswith(_PASSING_STATES):
            raise StoreError(f"The database gave up: {reason}.") from None
        raise InputError(f"Cannot read from the database: {reason}.") from None
