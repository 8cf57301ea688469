"""What `findings` and `compare` can be asked. The command line reads this without DuckDB."""

from dataclasses import dataclass
from enum import StrEnum, auto
from fractions import Fraction

from sqlfim import kinds
from sqlfim.options import Options, option


class Order(StrEnum):
    """The columns that a comparison can be sorted by."""

    difference = auto()
    ratio = auto()
    share_a = auto()


@dataclass(frozen=True)
class AtLevels(Options):
    """What both questions have: whether they are about items, or about their categories."""

    level: tuple[str, ...] = option(
        kinds.COLUMNS, "`item`, the default, or a category column. Repeatable.", (), metavar="LEVEL"
    )


@dataclass(frozen=True)
class FindingsQuestion(AtLevels):
    """Which baskets to look in, and for which kind of pair."""

    where: str | None = option(kinds.SQL, "Only baskets whose kept columns pass this.")
    substitutes: bool = option(kinds.FLAG, "List the pairs that avoid each other.", False)
    min_count: int | None = option(
        kinds.COUNT, "Look at pairs from N baskets up. By default 3, or more in large data."
    )


@dataclass(frozen=True)
class CompareQuestion(AtLevels):
    """Which itemsets to compare, and which of them to list."""

    min_support: Fraction = option(
        kinds.SHARE, "The least share of either group, as 0.01 or 1%.", Fraction(1, 100)
    )
    max_size: int | None = option(kinds.COUNT, "At most this many items in an itemset.")
    all: bool = option(kinds.FLAG, "List all that is frequent in either group.", False)
    sort: Order = option(
        kinds.one_of(Order),
        "The widest difference or ratio first, or the highest share_a.",
        Order.difference,
    )
    max_itemsets: int = option(kinds.COUNT, "Refuse to compare more.", 1_000_000)
