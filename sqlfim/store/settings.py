"""DuckDB's settings: those that our queries rely on, and those that we borrow and put back."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from duckdb import DuckDBPyConnection

from sqlfim.store.steps import step


def pin(connection: DuckDBPyConnection) -> None:
    """Set, for this connection alone, everything on which the meaning of a query depends."""
    connection.execute(step("store/settings").text)


class Borrowed:
    """Changes settings that all of a process's connections to one file share.

    They get their first values back when the last of sqlfim's connections to that file closes.
    """

    _borrowers: ClassVar[Counter[object]] = Counter()
    _first_values: ClassVar[defaultdict[object, dict[str, Any]]] = defaultdict(dict)

    def __init__(self, connection: DuckDBPyConnection, file: object) -> None:
        self._connection, self._file = connection, file
        self._borrowers[file] += 1

    def set(self, name: str, value: object) -> None:
        self._first_value(name)
        self._connection.execute(f"SET GLOBAL {name} = ?", [value])

    @contextmanager
    def briefly(self, name: str, value: object) -> Iterator[None]:
        """Change a setting for the block alone."""
        first = self._first_value(name)
        # A connection of its own can still put the value back after our transaction has failed.
        with self._connection.duplicate() as other:
            other.execute(f"SET GLOBAL {name} = ?", [value])
            try:
                yield
            finally:
                other.execute(f"SET GLOBAL {name} = ?", [first])

    def give_back(self) -> None:
        self._borrowers[self._file] -= 1
        if self._borrowers[self._file]:
            return
        del self._borrowers[self._file]
        first_values = self._first_values.pop(self._file, {})
        with self._connection.duplicate() as other:
            for name, value in first_values.items():
                other.execute(f"SET GLOBAL {name} = ?", [value])

    def _first_value(self, name: str) -> Any:
        first_values = self._first_values[self._file]
        if name not in first_values:
            ((value,),) = self._connection.execute("SELECT current_setting(?)", [name]).fetchall()
            # DuckDB shows a size cut short to one decimal, so 1.2 GiB stands for about 1.25 GiB.
            first_values[name] = value.replace(" ", "5 ") if name == "memory_limit" else value
        return first_values[name]
