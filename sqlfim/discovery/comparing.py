"""What differs between two groups of baskets, with exact counts on both sides.

The largest differences are frequent in one group and rare in the other, so joining two runs would
lose them. Instead both groups are mined, and the union of their itemsets is counted in both.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from sqlfim.analysis.names import with_names
from sqlfim.discovery.groups import Groups, chosen_groups
from sqlfim.discovery.options import CompareQuestion, Order
from sqlfim.errors import LimitError, ParameterError
from sqlfim.mining.counter import count
from sqlfim.mining.labels import labelled
from sqlfim.mining.miner import mine
from sqlfim.mining.search import Scope
from sqlfim.mining.selection import Selection
from sqlfim.mining.values import values
from sqlfim.parameters import Question, least_count
from sqlfim.runs.selecting import select
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, compose, step
from sqlfim.store.store import Store
from sqlfim.words import percent, plural

#: The chance of listing any itemset at all when the groups do not differ.
ALPHA = 0.05
#: Each item of a combination must widen its ratio by this factor. In a large dataset, a near
#: universal item adds a significant trifle to every other difference.
LEAST_FACTOR = 1.2

#: Fisher's two-sided test, as twice the one-sided test of the rules, towards the group that leads.
_FISHER = Sql(
    """least(1, 2 * sqlfim_store.p_value(
        if(a_leads, count_a, count_b)::DOUBLE, if(a_leads, baskets_a, baskets_b)::DOUBLE,
        (count_a + count_b)::DOUBLE, (baskets_a + baskets_b)::DOUBLE
    ))"""
)
#: A ratio of a half is as wide as one of two.
_MEASURES = {
    Order.difference: Sql("abs(difference)"),
    Order.ratio: Sql("if(count_a = 0, 'infinity'::DOUBLE, greatest(ratio, 1 / ratio))"),
    Order.share_a: Sql("share_a"),
}


@dataclass(frozen=True)
class Comparison:
    """Two groups of a dataset's baskets, and what differs between them."""

    dataset: str
    conditions: tuple[str, str]
    baskets: tuple[int, int]
    #: (items, count_a, count_b, support_a, support_b, difference, ratio, share_a, p_value, value_a,
    #: value_b, names)
    rows: pa.Table
    #: Who is in the groups, and what is listed.
    overview: str

    @property
    def summary(self) -> str:
        """The overview, and what the first row means."""
        return "\n".join([self.overview, *map(_first_row, self.rows.slice(0, 1).to_pylist())])


def compare(
    store: Store, dataset: Dataset, a: str, b: str | None, question: CompareQuestion
) -> Comparison:
    """Compare the baskets that pass `a` with those that pass `b`, or else fail `a`."""
    if dataset.link:
        raise ParameterError(
            f"A comparison needs a loaded dataset, and {dataset.name!r} is a link, which reads "
            "only basket ids and items. Copy the table with `sqlfim load`, and --keep the columns "
            "to compare by."
        )
    asked = Question(
        level=question.level, max_size=question.max_size, max_itemsets=question.max_itemsets
    )
    with select(store, dataset, asked) as selection, chosen_groups(selection, a, b) as groups:
        scope = selection.scope
        counted = _counted_in_both(store, groups, _union(store, groups, question, scope), scope)
        listed = _tested(store, groups, counted, telling_only=not question.all)
        rows = _rows(selection, groups, listed, question.sort)
    overview = _overview(rows, groups, len(counted), dataset.baskets, question)
    return Comparison(dataset.name, groups.conditions, groups.sizes, rows, overview)


def _union(store: Store, groups: Groups, question: CompareQuestion, scope: Scope) -> pa.Array:
    """The itemsets that are frequent in either group."""
    min_counts = [least_count(question.min_support, size) for size in groups.sizes]
    mined = mine(store, groups.baskets, groups.sizes, min_counts, scope)
    if mined.skipped.any():
        root = int(mined.skipped.argmax())
        raise LimitError(
            f"There are more than {mined.limit:,} itemsets to compare. In group {'AB'[root]}, "
            f"{percent(float(question.min_support))} is {min_counts[root]:,} of "
            f"{plural(groups.sizes[root], 'basket')}. Use a higher --min-support, or a --max-size "
            "such as 2; or raise --max-itemsets."
        )
    return store.arrow(compose("SELECT DISTINCT codes FROM $mined", mined=mined.itemsets))["codes"]


def _counted_in_both(store: Store, groups: Groups, union: pa.Array, scope: Scope) -> pa.Table:
    """(codes, count_a, count_b)"""
    store.report(f"Counting {plural(len(union), 'itemset')} in both groups")
    found = count(store, groups.baskets, union, roots=2, scope=scope)
    counts = np.zeros((2, len(union)), np.int64)
    counts[found["root"].to_numpy(), found["member"].to_numpy()] = found["count"].to_numpy()
    return pa.table({"codes": union, "count_a": counts[0], "count_b": counts[1]})


def _tested(store: Store, groups: Groups, counted: pa.Table, telling_only: bool) -> pa.Table:
    """The counted itemsets with their p-values: all, or only those that tell the groups apart."""
    given = {"counted": counted, "fisher": _FISHER, **_sizes(groups)}
    tested = step("discovery/tested", **given)
    if not telling_only:
        return store.arrow(tested)
    cutoff = ALPHA / max(len(counted), 1)  # Bonferroni's correction
    bars = {"cutoff": cutoff, "least_factor": LEAST_FACTOR}
    return store.arrow(step("discovery/telling", tested=tested, **bars, **given))


def _rows(selection: Selection, groups: Groups, listed: pa.Table, order: Order) -> pa.Table:
    store = selection.store
    listed = listed.append_column("items", labelled(listed["codes"], selection.items["label"]))
    worth_a, worth_b = _values(selection, groups, listed)
    listed = listed.append_column("value_a", worth_a).append_column("value_b", worth_b)
    query = step("discovery/comparison", listed=listed, measure=_MEASURES[order], **_sizes(groups))
    return with_names(store.arrow(query), selection.names, "items")


def _values(selection: Selection, groups: Groups, listed: pa.Table) -> list[pa.Array]:
    """What the itemsets are worth in A, and in B."""
    if not selection.has_values:
        return [pa.nulls(len(listed), pa.float64())] * 2
    sides = [
        pa.table({"root": np.full(len(listed), root), "codes": listed["codes"], "count": counts})
        for root, counts in enumerate([listed["count_a"], listed["count_b"]])
    ]
    worth = values(selection.store, groups.baskets, pa.concat_tables(sides))
    return [pa.array(side) for side in np.split(worth, 2)]


def _sizes(groups: Groups) -> dict[str, Sql]:
    """The groups' sizes for a step, in a type that holds their product."""
    size_a, size_b = (compose("$size::BIGINT", size=size) for size in groups.sizes)
    return {"baskets_a": size_a, "baskets_b": size_b}


def _overview(
    rows: pa.Table, groups: Groups, frequent: int, baskets: int, question: CompareQuestion
) -> str:
    (a, b), (size_a, size_b) = groups.conditions, groups.sizes
    lines = [f"A is {a}: {plural(size_a, 'basket')}. B is {b}: {plural(size_b, 'basket')}."]
    if neither := baskets - size_a - size_b + groups.shared:
        lines[0] += f" In neither: {plural(neither, 'basket')}."
    if max(groups.mean_items) > LEAST_FACTOR * min(groups.mean_items):
        mean_a, mean_b = groups.mean_items
        lines.append(
            f"A's baskets hold {mean_a:,.1f} items on average, and B's {mean_b:,.1f}. That alone "
            f"makes itemsets more frequent in {'A' if mean_a > mean_b else 'B'}."
        )
    support = f"{percent(float(question.min_support))} of either group"
    if not frequent:
        lines.append(f"No itemset is in {support}: lower --min-support.")
    elif question.all:
        lines.append(f"Listing the {plural(frequent, 'itemset')} in at least {support}.")
    else:
        differ = {0: "none differs", 1: "1 differs"}.get(len(rows), f"{len(rows):,} differ")
        lines.append(
            f"Of the {plural(frequent, 'itemset')} in at least {support}, {differ} by more than "
            "chance, with every item adding to the difference. --all lists them all."
        )
    return "\n".join(lines)


def _first_row(row: dict[str, Any]) -> str:
    items = " with ".join(map(repr, row["names"] or row["items"]))
    support_a, support_b = (percent(row[column], 3) for column in ("support_a", "support_b"))
    return (
        f"The first row says that {support_a} of A's baskets hold {items}, and {support_b} of B's."
    )
