"""The itemsets of a run or a stream, in the one form that every analysis reads."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

import pyarrow as pa

from sqlfim import kinds
from sqlfim.analysis.names import NO_NAMES
from sqlfim.analysis.questions import SKIPPED_WARNING
from sqlfim.errors import ConflictError, NotFoundError, warn
from sqlfim.options import Options
from sqlfim.store.items import resolve_among
from sqlfim.store.steps import Sql, compose, step
from sqlfim.store.store import Store
from sqlfim.words import plural

_Question = TypeVar("_Question", bound=Options)


class Family(ABC):
    """A result's itemsets. Each belongs to a root, which is a segment or else the whole result."""

    store: Store
    #: The public view's rows, each with its `root`.
    listing: Sql
    #: (root, counted), then the columns that name a root in a result. Row i is root i.
    roots: pa.Table
    #: The roots whose itemsets were not computed, each with the reason and the way out.
    skipped: Mapping[int, str] = {}
    #: (label, name) of the items that have names.
    names: pa.Table = NO_NAMES
    #: The proved relative error of the supports in `counts`: 0 if they are exact, None if unknown.
    tolerance: float | None = None
    #: Counts are estimates, each over a window of its own.
    estimated = False
    #: `closed` or `maximal`, if no other itemsets were kept.
    only: str | None = None
    #: The items that every itemset holds.
    included: tuple[str, ...] = ()

    @abstractmethod
    def stored_counts(self) -> Sql:
        """The listed itemsets, as (root, items, observed, count, value, listed)."""

    def counts(self) -> Sql:
        """The same, with all of their subsets. Rules come from those that are `listed`."""
        return self.stored_counts()

    @abstractmethod
    def known_items(self) -> Sql:
        """Every item in the data, frequent or not, as (label, name)."""

    @abstractmethod
    def folds_case(self) -> bool:
        """Whether labels that differ only in case are one item."""

    @abstractmethod
    def why_no_values(self) -> str | None:
        """Why the itemsets have no values, or None if they have them."""

    def categories(self) -> Sql | None:
        """Each `item` with the `label` of each of its categories, if the itemsets hold such."""
        return None

    def is_categorical(self) -> bool:
        """Whether the items are the values of a table's columns, of which a basket has one each."""
        return False

    def range_edges(self) -> Mapping[str, list[float]]:
        """The edges of the ranges that each numeric column of the data was cut into."""
        return {}

    def labels(self, items: Iterable[str]) -> tuple[str, ...]:
        """The labels of items that a user typed. A misspelt one must not pass for a rare one."""
        return resolve_among(self.store, self.known_items(), items, self.folds_case())

    def in_labels(self, question: _Question) -> _Question:
        """The question, with every item that it names spelled as its label."""
        labels = {
            name: self.labels(getattr(question, name))
            for name, option in question.declared().items()
            if option.kind is kinds.ITEMS and getattr(question, name)
        }
        return replace(question, **labels)

    def check_counted(self, option: str) -> None:
        """Refuse an option that has no meaning for estimates."""
        if self.estimated:
            raise ConflictError(
                f"{option} needs real counts, and this stream has estimates, each over a window "
                "of its own. Use a stream with a fixed --window, or a run."
            )

    def check_sort(self, column: str) -> None:
        """Refuse to sort by a column that would be NULL throughout."""
        if column == "p_value":
            self.check_counted("--sort p_value")
        if column == "value" and (reason := self.why_no_values()):
            raise ConflictError(f"There is no value to sort by. {reason}")

    def within(self, rows: Sql, segment: str | None) -> Sql:
        """Those of the `rows` that are in a segment, or all. What was skipped never seems empty."""
        if segment is not None:
            root = self._root_of(segment)
            if root in self.skipped:
                raise ConflictError(self.skipped[root])
            return compose("(FROM $rows WHERE root = $root)", rows=rows, root=root)
        if self.skipped:
            first = next(iter(self.skipped.values()))
            if len(self.skipped) == len(self.roots):
                raise ConflictError(first)
            warn(f"{SKIPPED_WARNING} {plural(len(self.skipped), 'segment')}. {first}")
        return rows

    def _root_of(self, segment: str) -> int:
        """An empty name is that of the segment of missing values."""
        segmented = "segment" in self.roots.column_names
        names = self.roots["segment"].fill_null("").to_pylist() if segmented else []
        if segment not in names:
            raise NotFoundError.among("segment", segment, filter(None, names))
        return names.index(segment)


@dataclass(frozen=True)
class Keyed:
    """A table of itemsets as `keyed.sql` yields them, and the salt of the hashes in their keys."""

    table: Sql
    salt: str


@contextmanager
def keyed(store: Store, counts: Sql) -> Iterator[Keyed]:
    """The itemsets with integer keys, for the block.

    No two share a key. So a subset that is in the family is found by its key, and without doubt.
    """
    for salt in map(str, count()):
        with store.scratch(step("analysis/keyed", counts=counts, salt=salt)) as table:
            if not store.value(step("analysis/key_clashes", keyed=table)):
                yield Keyed(table, salt)
                return
