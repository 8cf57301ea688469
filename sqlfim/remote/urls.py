"""Database URLs. A password stays in this process: out of the file, and out of every message."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import URL, Connection, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from sqlfim.errors import InputError, ParameterError, StoreError

_SECRET_OPTION = re.compile("password|passwd|pwd|secret|token", re.IGNORECASE)


def is_url(source: object) -> bool:
    return isinstance(source, str) and re.match(r"[\w+]+://", source) is not None


def parsed(text: str) -> URL:
    advice = "A URL is like postgresql://user@host:5432/shop. Write an @ in a password as %40."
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
    """A connection of its own, on which a statement is sent as it is written."""
    with translated():
        try:
            engine = create_engine(url, poolclass=NullPool)
        except ImportError as error:
            package = "sqlfim's extra `postgres`" if error.name == "psycopg" else error.name
            raise InputError(f"This URL needs a driver: install {package}.") from None
        return engine.connect().execution_options(no_parameters=True)


@contextmanager
def translated() -> Iterator[None]:
    """A lost connection is a `StoreError`, which leaves a run to be resumed."""
    try:
        yield
    except SQLAlchemyError as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        reason = str(cause).strip().partition("\n")[0].rstrip(".")
        if isinstance(error, DBAPIError) and (error.connection_invalidated or not error.statement):
            hint = " Set PGPASSWORD, or use ~/.pgpass." if "no password supplied" in reason else ""
            raise StoreError(f"No connection to the database: {reason}.{hint}") from None
        raise InputError(f"Cannot read from the database: {reason}.") from None
