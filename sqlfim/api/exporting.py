"""`Database.export`."""

from duckdb import DuckDBPyRelation

from sqlfim.analysis.exports import export
from sqlfim.analysis.files import File
from sqlfim.store.store import Store


class Exporting:
    """The part of `Database` that writes results to files."""

    store: Store

    def export(self, rows: DuckDBPyRelation, output: File, *, format: str | None = None) -> None:
        """Write any result in one of the commands' formats: by default, as `output` ends.

        The file is written whole or not at all, and never over the database or a source.
        """
        export(self.store, rows, output, format)
