"""The level loop. It is FP-growth, with all the prefixes of a level counted in the same queries.

A `Search` decides which itemsets to keep, the `Planner` picks a kernel to suit the rows, and the
`Kernel` has SQL count them. docs/design.md takes six baskets through it.
"""

from contextlib import closing

from sqlfim.mining.items import count_items, holding, known_items
from sqlfim.mining.kernel import PlainRows, Rows
from sqlfim.mining.levels import Level
from sqlfim.mining.planner import Planner
from sqlfim.mining.search import Search
from sqlfim.packing import Ints
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


def explore(
    store: Store, search: Search, baskets: Sql, totals: Ints, item_counts: Ints | None = None
) -> None:
    """Carry out a search on baskets (root, head, tail), of which each root has `totals`.

    `item_counts`, by code, spare a single root the counting of its items.
    """
    if search.is_contradictory:
        return
    included = search.scope.included
    with holding(store, PlainRows(totals, step("mining/roots", baskets=baskets)), included) as rows:
        if item_counts is None or included:
            items = count_items(store, rows, search.cutoff)
        else:
            items = known_items(item_counts, search.cutoff)
        extend(search, Planner(store, search), rows, search.first_level(rows.baskets, items))


def extend(search: Search, planner: Planner, rows: Rows, level: Level) -> None:
    """Find all that lies below a level, given the rows of its prefixes."""
    with closing(planner.kernels(rows, level)) as kernels:
        for kernel in kernels:
            unsettled = ~search.look_ahead(kernel)
            for places in kernel.slices():
                # A threshold may have risen while the slices before this one were searched.
                worth_it = search.worth_extending(kernel.level.take(places))
                places = places[worth_it & unsettled[places]]
                if not len(places):
                    continue
                prefixes = kernel.level.take(places)
                with kernel.count(places, search.cutoff) as (extensions, their_rows):
                    extend(search, planner, their_rows, search.next_level(prefixes, extensions))
