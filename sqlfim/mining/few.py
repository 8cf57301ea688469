"""Counts a family in so few baskets that the walk's many steps would be nearly all of the cost."""

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sqlfim.mining.search import NEVER
from sqlfim.packing import flat
from sqlfim.store.steps import step
from sqlfim.store.store import Store

#: The join tries each member with each of the baskets' entries, and is the quicker up to this many.
MOST_TRIALS = 300_000


def are_few(baskets: pa.Table, family: pa.Array) -> bool:
    if len(baskets) * len(family) > MOST_TRIALS:
        return False
    entries = np.bitwise_count(baskets["head"].to_numpy()).sum() + flat(baskets["tail"])[0].sum()
    return bool(entries * (1 + len(family)) <= MOST_TRIALS)


def count_few(
    store: Store,
    baskets: pa.Table,
    family: pa.Array,
    roots: int,
    border_from: ArrayLike,
    max_size: int | None,
) -> pa.Table:
    """As `counter.count`, for a scope that limits only the size."""
    members = pa.table({"codes": family, "member": np.arange(len(family), dtype=np.int32)})
    counted = step("mining/count_few", baskets=baskets, members=members, max_size=max_size or NEVER)
    border = np.broadcast_to(border_from, roots).tolist()
    return store.arrow(
        step("mining/match_members", counted=counted, members=members, border=border)
    )
