"""How often two items would meet under plain independence, month by month.

Two products that were never on sale together never meet, and yet neither stands in for the other.
A dataset without times is taken for a single month.
"""

import numpy as np

from sqlfim.mining.counter import count
from sqlfim.mining.selection import Selection
from sqlfim.packing import Floats, Ints, nested
from sqlfim.store.conditions import evaluated
from sqlfim.store.steps import Sql, identifier, step


def expected_by_month(selection: Selection, root: int, first: Ints, second: Ints) -> Floats:
    """The baskets of a selection's `root` that some pairs would share, whatever their sizes."""
    if not len(first):
        return np.zeros(0)
    store, dated = selection.store, _dated(selection, root)
    months = store.arrow(step("discovery/months", dated=dated))
    baskets = selection.at_level(step("discovery/month_roots", dated=dated, months=months))
    items, places = np.unique([first, second], return_inverse=True)
    singles = nested(np.ones(len(items), np.int32), items.astype(np.int32))
    counted = count(store, baskets, singles, roots=len(months))
    counts = np.zeros((len(months), len(items)))
    counts[counted["root"].to_numpy(), counted["member"].to_numpy()] = counted["count"].to_numpy()
    one, other = places
    expected = np.zeros(len(first))
    for month, total in zip(counts, months["baskets"].to_numpy(), strict=True):
        expected += month[one] * month[other] / total
    return expected


def _dated(selection: Selection, root: int) -> Sql:
    """The baskets of the root, with the month of each as `by_1`."""
    dataset, time = selection.dataset, selection.dataset.time_column
    month = f"date_trunc('month', {identifier(time).text})" if time else "NULL::DATE"
    rows = evaluated(dataset, dataset.rows, [month])
    if not selection.choice:
        return rows
    positions = selection.choice.positions(np.arange(len(selection.totals)) == root)
    return step("selection/among", rows=rows, positions=positions)
