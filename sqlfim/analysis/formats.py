"""The forms that rows can take. The command line reads this without loading DuckDB."""

from enum import StrEnum, auto
from pathlib import PurePath

from sqlfim.errors import ParameterError

#: How many rows a printed table has, unless a limit is given.
TABLE_ROWS = 20

_OTHER_ENDINGS = {"txt": "table", "ndjson": "jsonl", "htm": "html"}


class Format(StrEnum):
    table = auto()
    csv = auto()
    json = auto()
    jsonl = auto()
    parquet = auto()
    xlsx = auto()
    html = auto()

    @classmethod
    def of(cls, output: PurePath) -> "Format":
        """The one that a file's name asks for."""
        ending = PurePath(output.name.lower().removesuffix(".gz")).suffix[1:]
        try:
            return cls(_OTHER_ENDINGS.get(ending, ending))
        except ValueError:
            raise ParameterError(
                f"End {output.name!r} in .csv, .xlsx, .json, .jsonl, .parquet or .html, "
                "or give a --format."
            ) from None

    @property
    def is_binary(self) -> bool:
        return self in (Format.parquet, Format.xlsx)
