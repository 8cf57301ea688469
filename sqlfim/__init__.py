"""Frequent itemset mining inside DuckDB: exact, sampled with a guarantee, and over streams."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sqlfim.errors import (
    ConflictError,
    DataWarning,
    InputError,
    LimitError,
    LockedError,
    NotFoundError,
    ParameterError,
    QueryError,
    SqlfimError,
    StoreError,
)

if TYPE_CHECKING:
    from sqlfim.analysis.result import Result
    from sqlfim.api.database import Database, connect
    from sqlfim.api.memory import load
    from sqlfim.api.run import Run
    from sqlfim.api.stream import Stream

__version__ = "0.2.0"

__all__ = [
    "ConflictError",
    "DataWarning",
    "Database",
    "InputError",
    "LimitError",
    "LockedError",
    "NotFoundError",
    "ParameterError",
    "QueryError",
    "Result",
    "Run",
    "SqlfimError",
    "StoreError",
    "Stream",
    "connect",
    "load",
]

# Imported on first use, so that `sqlfim --help` does not wait for DuckDB.
_MODULES = {
    "connect": "api.database",
    "Database": "api.database",
    "load": "api.memory",
    "Result": "analysis.result",
    "Run": "api.run",
    "Stream": "api.stream",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'sqlfim' has no attribute {name!r}")
    return getattr(import_module(f"sqlfim.{_MODULES[name]}"), name)
