"""The itemsets of a run or a stream, in the one form that every analysis reads."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count

import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import ConflictError, NotFoundError
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


class Family(ABC):
    """A result, or one segment of it."""

    store: Store
    #: The public view's rows, each with its `root`.
    listing: Sql
    #: (root, counted), then the columns that name a root in a result. Row i is root i.
    roots: pa.Table
    #: Counts are estimates, each over a window of its own.
    estimated = False
    #: `closed` or `maximal`, if no other itemsets were kept.
    only: str | None = None
    #: The items that every itemset holds.
    included: tuple[str, ...] = ()

    @abstractmethod
    def stored_counts(self) -> Sql:
        """The listed itemsets, as (root, items, observed, count, listed)."""

    def counts(self) -> Sql:
        """The same, with all of their subsets. Rules come from those that are `listed`."""
        return self.stored_counts()

    @abstractmethod
    def known_items(self) -> list[str] | None:
        """Every label in the data, frequent or not, if that can still be told."""

    @abstractmethod
    def folds_case(self) -> bool:
        """Whether labels that differ only in case are one item."""

    def check_items(self, items: Iterable[str]) -> None:
        """Refuse a misspelt item, which would otherwise pass for one that is merely rare."""
        if items and (known := self.known_items()) is not None:
            for item in sorted(set(items).difference(known)):
                raise NotFoundError.among("item", item, known)

    def check_counted(self, option: str) -> None:
        """Refuse an option that has no meaning for estimates."""
        if self.estimated:
            raise ConflictError(
                f"{option} needs real counts, and this stream has estimates, each over a window "
                "of its own. Use a stream with a fixed --window, or a run."
            )

    def within(self, rows: Sql, segment: str | None) -> Sql:
        """Those of the `rows` that are in a segment. An empty name is that of missing values."""
        if segment is None:
            return rows
        names = (
            self.roots["segment"]
            if "segment" in self.roots.column_names
            else pa.array([], "string")
        )
        root = pc.index(names.fill_null(""), str(segment)).as_py()
        if root < 0:
            raise NotFoundError.among("segment", str(segment), names.drop_null().to_pylist())
        return step("analysis/in_root", rows=rows, root=root)


@contextmanager
def keyed(store: Store, counts: Sql) -> Iterator[tuple[Sql, str]]:
    """A table of the itemsets with integer keys, and the salt of the hashes that make them.

    No two share a key. So a subset that is in the family is found by its key, and without doubt.
    """
    for salt in map(str, count()):
        with store.scratch(step("analysis/keyed", counts=counts, salt=salt)) as table:
            if not store.value(step("analysis/key_clashes", keyed=table)):
                yield table, salt
                return
