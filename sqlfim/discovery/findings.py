"""A short ranked list of the items that go together, or that stand in for each other."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sqlfim.analysis.names import with_names
from sqlfim.discovery.bands import banded
from sqlfim.discovery.families import families
from sqlfim.discovery.options import FindingsQuestion
from sqlfim.discovery.pairs import LOWEST_FLOOR, Pairs, PairSearch
from sqlfim.errors import ParameterError
from sqlfim.mining.labels import labelled
from sqlfim.mining.selection import Selection
from sqlfim.packing import Flags, Floats
from sqlfim.parameters import Question
from sqlfim.runs.selecting import select
from sqlfim.store.datasets import Dataset
from sqlfim.store.store import Store
from sqlfim.words import plural


@dataclass(frozen=True)
class Findings:
    """What was found, and what it means."""

    #: (rank, items, pair, count, expected, lift, p_value, value, names, pair_names)
    rows: pa.Table
    #: How many there are, and which pairs were too rare to look at, if any were.
    headline: str
    left_out: str

    @property
    def summary(self) -> str:
        """Both of those, and between them what the first row means."""
        first_row = map(_first_row, self.rows.slice(0, 1).to_pylist())
        return "\n".join([self.headline, *first_row, self.left_out]).rstrip()


def findings(store: Store, dataset: Dataset, question: FindingsQuestion) -> Findings:
    """The findings in a dataset. Nothing is written."""
    _refuse_link(dataset)
    with select(store, dataset, Question(where=question.where, level=question.level)) as selection:
        return findings_in(selection, question.substitutes, min_count=question.min_count)


def findings_in(
    selection: Selection, substitutes: bool = False, root: int = 0, min_count: int | None = None
) -> Findings:
    """The findings in a selection's baskets, without the items that it excludes.

    If it has segments, `root` says in which.
    """
    _refuse_link(selection.dataset)
    with banded(selection, root) as baskets:
        search = PairSearch(selection, root, baskets, min_count)
        if substitutes:
            pairs = search.repelled()
            pairs = pairs[~_of_one_column(pairs, selection)]
            members = pairs.codes
        else:
            pairs = search.attracted()
            found = families(pairs, selection.scope.apart)
            pairs = pairs[np.array(list(found), np.int64)]
            members = pa.array(found.values(), pa.list_(pa.int32()))
        worth = search.values(pairs) if selection.has_values else None
    rows = _rows(selection, members, pairs, worth)
    headline = _headline(len(rows), substitutes, int(selection.totals[root]), search)
    return Findings(rows, headline, _left_out(substitutes, search))


def _refuse_link(dataset: Dataset) -> None:
    if dataset.link:
        raise ParameterError(
            f"Findings need a loaded dataset, and {dataset.name!r} is a link: they read every pair "
            "in every basket. Copy the table with `sqlfim load`, or `mine` it and list its `rules`."
        )


def _of_one_column(pairs: Pairs, selection: Selection) -> Flags:
    """Which pairs never meet just because they are two values of a column, as in `size=small`.

    Two categories are labelled in the same way, but nothing keeps them out of one basket.
    """

    def column(code: int) -> str | None:
        name, equals, _ = selection.items["label"][code].as_py().partition("=")
        return name if equals and name not in selection.levels else None

    never = np.flatnonzero(pairs.count == 0)
    same = np.zeros(len(pairs), bool)
    same[never] = [
        column(one) is not None and column(one) == column(other)
        for one, other in zip(pairs.first[never], pairs.second[never], strict=True)
    ]
    return same


def _rows(selection: Selection, members: pa.Array, pairs: Pairs, worth: Floats | None) -> pa.Table:
    labels = selection.items["label"]
    columns = {
        "rank": np.arange(1, len(pairs) + 1),
        "items": labelled(members, labels).cast(pa.list_(pa.string())),
        "pair": labelled(pairs.codes, labels).cast(pa.list_(pa.string())),
        "count": pairs.count,
        "expected": pairs.expected,
        "lift": pairs.lift,
        "p_value": pairs.p_value,
        "value": pa.nulls(len(pairs), pa.float64()) if worth is None else worth,
    }
    return with_names(pa.table(columns), selection.names, "items", "pair")


def _headline(found: int, substitutes: bool, baskets: int, search: PairSearch) -> str:
    if substitutes:
        way, one, many = "less", "pair of substitutes", "pairs of substitutes"
    else:
        way, one, many = "more", "family of related items", "families of related items"
    if not search.bands.baskets:
        outcome = "there is no pair to look at: none holds two items"
    elif not found:
        outcome = f"no pair meets {way} often than chance and basket sizes explain"
    else:
        outcome = f"there is 1 {one}" if found == 1 else f"there are {found:,} {many}"
    return f"In {plural(baskets, 'basket')}, {outcome}."


def _left_out(substitutes: bool, search: PairSearch) -> str:
    if search.floor <= LOWEST_FLOOR:
        return ""
    if substitutes:
        rare = f"that chance would put in under {search.least_expected:,.0f} baskets"
    else:
        rare = f"in under {search.floor:,} baskets"
    return f"Pairs {rare} were not looked at: a lower --min-count takes more in."


def _first_row(row: dict[str, Any]) -> str:
    one, other = row["pair_names"] or row["pair"]
    return (
        f"The first row says that {one!r} and {other!r} are together in "
        f"{plural(row['count'], 'basket')}, where chance and the sizes of their baskets "
        f"would give {row['expected']:,.1f}: {row['lift']:,.2f} times as many."
    )
