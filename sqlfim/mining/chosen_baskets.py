"""The baskets that `--where` chooses, and the segments that `--by` puts them in.

A user's SQL may give another result each time: it can read the clock, a random number or a table.
So it is evaluated once, into a scratch table of positions, and all else reads that table.
"""

import hashlib
import re
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sqlfim.errors import ParameterError
from sqlfim.parameters import Question
from sqlfim.store.conditions import evaluated, explaining, nearest_values, passing
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


@dataclass(frozen=True)
class ChosenBaskets:
    """Some of a dataset's baskets, in groups. The i-th group is root i."""

    #: A table of each basket's (position, key), and one of each key's (group_id, key).
    chosen: Sql
    keys: Sql
    #: (group_id, segment, baskets, checksum)
    groups: pa.Table

    @classmethod
    def make(cls, store: Store, dataset: Dataset, question: Question, scratch: ExitStack) -> Self:
        """Evaluate a question's SQL, into tables that last as long as `scratch`."""
        where, by = question.where, question.by
        rows = evaluated(dataset, passing(dataset, dataset.rows, where), by or ["NULL::BOOLEAN"])
        parts = ", ".join(f"by_{place}" for place in range(1, max(len(by), 1) + 1))
        choose = step("selection/choose", rows=rows, key=Sql(f"struct_pack({parts})"))
        flags = [flag for flag, given in (("--where", where), ("--by", by)) if given]
        with explaining(dataset, " or ".join(flags)):
            chosen = scratch.enter_context(store.scratch(choose))
        keys = scratch.enter_context(store.scratch(step("selection/groups", chosen=chosen)))
        spelled = store.arrow(step("selection/spelled_groups", groups=keys))
        if where and not len(spelled):
            nearest = nearest_values(store, dataset, where)
            raise ParameterError(f"No basket passes --where {where.strip()}. {nearest}".strip())
        groups = spelled.select(["group_id", "baskets", "checksum"])
        texts = (column.to_pylist() for column in spelled.columns[groups.num_columns :])
        segments = pa.array(map(_segment, zip(*texts, strict=True)), pa.string())
        return cls(chosen, keys, groups.append_column("segment", segments))

    @property
    def fingerprint(self) -> str:
        """A text that two choices share only if they put the same baskets in the same segments."""
        groups = self.groups.select(["segment", "baskets", "checksum"]).to_pydict()
        return hashlib.sha256(ascii(groups).encode()).hexdigest()

    def of_roots(self, roots: ArrayLike) -> Self:
        """Just these roots, numbered anew in the order given."""
        return replace(self, groups=self.groups.take(roots))

    def positions(self, wanted: ArrayLike = True) -> Sql:
        """The baskets of the `wanted` roots, as (position, root)."""
        roots = self.groups.select(["group_id"])
        roots = roots.append_column("root", [np.arange(len(roots), dtype=np.int32)])
        roots = roots.filter(np.broadcast_to(wanted, len(roots)))
        return step("selection/chosen_roots", chosen=self.chosen, groups=self.keys, roots=roots)


def _segment(values: Sequence[str | None]) -> str | None:
    """A segment's name: its one value, or several as in `France, 4`."""
    return values[0] if len(values) == 1 else ", ".join(map(_unmistakable, values))


def _unmistakable(value: str | None) -> str:
    """A value in a list of several. It is quoted if two segments could otherwise read the same."""
    if value is None:
        return "NULL"
    needs_quotes = value == "NULL" or re.search('[,"]', value)
    return '"' + value.replace('"', '""') + '"' if needs_quotes else value
