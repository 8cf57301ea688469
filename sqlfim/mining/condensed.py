"""Closed and maximal itemsets."""

import pyarrow as pa

from sqlfim.parameters import Only
from sqlfim.store.steps import Sql, step
from sqlfim.store.store import Store


def condense(store: Store, itemsets: pa.Table | Sql, only: Only) -> pa.Table:
    """Those of (root, codes, count) with no superset there: of the same count, if `only` closed."""
    must_match = Sql("count" if only == Only.closed else "0")
    return store.arrow(step("mining/condense", itemsets=itemsets, must_match=must_match))
