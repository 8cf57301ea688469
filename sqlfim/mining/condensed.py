"""Closed and maximal itemsets."""

import pyarrow as pa

from sqlfim.parameters import Only
from sqlfim.store.store import Store


def condense(store: Store, itemsets: pa.Table, only: Only) -> pa.Table:
    """Those of (root, codes, count) with no superset there: of the same count, if `only` closed."""
    raise NotImplementedError
