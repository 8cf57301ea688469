"""What sqlfim asks of a table that lives elsewhere."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from sqlfim.errors import ConflictError, NotFoundError, ParameterError
from sqlfim.remote.counting import CountingJob


@dataclass(frozen=True)
class Link:
    """Where a dataset's baskets are. It is stored in the file, so it holds no secret."""

    #: postgresql or spark
    engine: str
    #: A URL, or a name that only this process knows, for a DataFrame.
    address: str
    table: str | None
    basket: Sequence[str]
    item: str
    #: The table's `stamp` when its census was taken.
    stamp: str | None = None

    def columns(self, known: Iterable[str]) -> tuple[list[str], str]:
        """The basket columns and the item column, as the table spells them."""
        names = list(known)
        spellings = {name.casefold(): name for name in names}
        found = []
        for name in (*self.basket, self.item):
            if name.casefold() not in spellings:
                raise NotFoundError.among("column", name, names)
            found.append(name if name in names else spellings[name.casefold()])
        return found[:-1], found[-1]

    def require_basket(self) -> None:
        if not self.basket:
            raise ParameterError(
                f"The column {self.item!r} is no array, so the table is a long one: "
                "name the column of basket ids with --basket."
            )


@dataclass(frozen=True)
class Census:
    """The size of a table, and what its items are."""

    baskets: int
    #: The most entries in one basket, repeats included.
    longest_basket: int
    #: Every distinct value of an item, the commonest first.
    spellings: pa.Array


class RemoteTable(ABC):
    """One snapshot of a remote table. Whatever it gives comes from the rows that `stamp` names."""

    #: A checksum of all the rows, and of whatever else decides a draw.
    stamp: str

    @abstractmethod
    def census(self) -> Census: ...

    @abstractmethod
    def draw(self, rate: float, seed: int) -> Iterator[pa.Table]:
        """Each whole basket with chance `rate`, in chunks of (position, items)."""

    @abstractmethod
    def count(self, job: CountingJob) -> pa.Table:
        """The sum of the job's parts over all the baskets."""

    @abstractmethod
    def close(self) -> None:
        """Give up the snapshot and the connection."""


def hash_limit(rate: float) -> int:
    """A signed 64-bit hash is at most this with chance `rate`."""
    return min(int(rate * 2**64), 2**64 - 1) - 2**63


def changed_while_read() -> ConflictError:
    return ConflictError(
        "The linked table changed while it was being read, so there is no answer. "
        "Mine it again, or link a version of it that stays still."
    )
