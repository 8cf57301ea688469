"""The options of `link`. The command line reads this without loading DuckDB."""

from dataclasses import dataclass

from sqlfim import kinds
from sqlfim.errors import ParameterError
from sqlfim.options import Options, option


@dataclass(frozen=True)
class LinkOptions(Options):
    """Which table to link, how it holds its baskets, and what to call it."""

    table: str | None = option(kinds.TEXT, "A table or view, as in SQL.", metavar="TABLE")
    item: str = option(kinds.COLUMN, "An array of items, or in a long table one item.")
    basket: tuple[str, ...] = option(kinds.COLUMNS, "A long table's basket id. Repeatable.", ())
    name: str | None = option(kinds.TEXT, "By default, the table's.", metavar="NAME")
    replace: bool = option(kinds.FLAG, "Replace the dataset of that name.", False)

    def __post_init__(self) -> None:
        if not self.item:
            raise ParameterError("Name the column of items with --item.")
        if self.name is not None and not self.name.strip():
            raise ParameterError("A dataset's --name cannot be blank.")
