"""Every error that sqlfim raises, and its one kind of warning."""

import difflib
import sys
import warnings
from collections.abc import Iterable

from sqlfim.words import without_secrets


class DataWarning(UserWarning):
    """Something about the data that a command would point out, such as skipped rows."""


def warn(text: str) -> None:
    """Give a `DataWarning`, pointing at the caller's own line that led to it."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("sqlfim."):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, DataWarning, stacklevel=level)


class SqlfimError(Exception):
    """The base of all of sqlfim's errors. Its text is one line that names the way out."""

    def __str__(self) -> str:
        # A message may quote what the user gave, and a URL can be given in place of any file.
        return without_secrets(super().__str__())


class ParameterError(SqlfimError):
    """An option is out of range, or does not go with another."""


class InputError(SqlfimError):
    """A source cannot be read as baskets, or can be read in more than one way."""


class StoreError(SqlfimError):
    """The database file cannot be opened, read or written."""


class LockedError(StoreError):
    """Another process has the file."""


class QueryError(SqlfimError):
    """DuckDB refused a statement."""


class ConflictError(SqlfimError):
    """The request contradicts what the file already holds."""


class LimitError(SqlfimError):
    """The work would pass a stated limit."""


class NotFoundError(SqlfimError):
    """There is no dataset, run, stream, column or item of that name."""

    @classmethod
    def among(cls, kind: str, name: str, known: Iterable[str]) -> "NotFoundError":
        """The error for a missing `name`, offering the nearest of the `known` ones."""
        spellings = {other.casefold(): other for other in known}
        near = difflib.get_close_matches(name.casefold(), spellings)
        if not near and len(name) > 2:  # a letter or two are part of almost any name
            near = [other for other in spellings if name.casefold() in other][:3]
        offer = " or ".join(repr(spellings[other]) for other in near)
        return cls(f"There is no {kind} {name!r}." + (f" Did you mean {offer}?" if near else ""))
