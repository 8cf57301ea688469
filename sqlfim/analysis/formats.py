"""The forms that rows can take. The command line reads this without loading DuckDB."""

from enum import StrEnum
from pathlib import PurePath

from sqlfim.errors import ParameterError


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    jsonl = "jsonl"
    parquet = "parquet"

    @classmethod
    def of(cls, output: PurePath) -> "Format":
        """The one that a file's name asks for."""
        ending = PurePath(output.name.lower().removesuffix(".gz")).suffix[1:]
        try:
            return cls({"txt": "table", "ndjson": "jsonl"}.get(ending, ending))
        except ValueError:
            raise ParameterError(
                f"End {output.name!r} in .csv, .json, .jsonl or .parquet, or give a --format."
            ) from None
