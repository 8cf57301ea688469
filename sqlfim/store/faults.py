"""The one place where DuckDB's exceptions become sqlfim's."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
from sqlalchemy.exc import DBAPIError

from sqlfim.errors import LimitError, QueryError, SqlfimError, StoreError


@contextmanager
def translated() -> Iterator[None]:
    """Raise what DuckDB raises as a `SqlfimError`, and its Ctrl-C as `KeyboardInterrupt`."""
    try:
        yield
    except DBAPIError as error:
        raise _translate(error.orig or error) from error
    except duckdb.Error as error:
        raise _translate(error) from error
    except RuntimeError as error:
        if str(error) != "Query interrupted":
            raise
        raise KeyboardInterrupt from None


def _translate(error: BaseException) -> SqlfimError | KeyboardInterrupt:
    # After the first paragraph come the statement's text and advice on DuckDB's settings.
    text = " ".join(re.split(r"\n\s*\n", str(error))[0].split())
    if isinstance(error, duckdb.InterruptException) or "KeyboardInterrupt:" in text:
        return KeyboardInterrupt()
    if isinstance(error, duckdb.OutOfMemoryException):
        return LimitError(f"{text.rstrip('.')}. Raise --memory-limit, or lower --threads.")
    if "read-only mode" in text:
        return StoreError("This would change the database, which is open for reading only.")
    if isinstance(
        error,
        duckdb.IOException
        | duckdb.FatalException
        | duckdb.TransactionException
        | duckdb.SerializationException
        | duckdb.ConnectionException,
    ):
        return StoreError(text)
    return QueryError(text)
