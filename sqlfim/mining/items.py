"""The start of a search: the baskets that hold the included items, and each other item's count."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from sqlfim.mining.heads import count_heads, rows_by_prefix
from sqlfim.mining.kernel import PlainRows
from sqlfim.mining.levels import Extensions
from sqlfim.packing import HEAD_BITS, Ints
from sqlfim.store.steps import Sql, compose, joined, number, step
from sqlfim.store.store import Store


@contextmanager
def holding(store: Store, rows: PlainRows, codes: tuple[int, ...]) -> Iterator[PlainRows]:
    """The rows that hold all of some items, for the block."""
    if not codes:
        yield rows
        return
    head = sum(1 << int(code) for code in set(codes) if code < HEAD_BITS)
    tests = [compose("$code IN tail", code=number(code)) for code in codes if code >= HEAD_BITS]
    in_tail = joined(" AND ", [Sql("true"), *tests])
    held = step("mining/holding", rows=rows.relation, head=head, in_tail=in_tail)
    with store.scratch(held) as table:
        yield PlainRows(rows_by_prefix(store, table, len(rows.baskets)), table)


def count_items(store: Store, rows: PlainRows, cutoff: int) -> Extensions:
    """The items that reach `cutoff` in each root. At first, an item's slot is its code."""
    merged = step("mining/merge_whole_heads", rows=rows.relation)
    in_heads = count_heads(store, merged, used=2**HEAD_BITS - 1, cutoff=cutoff)
    in_tails = store.arrow(step("mining/count_tail_items", rows=rows.relation, cutoff=cutoff))
    counted = pa.concat_tables([in_heads.select(in_tails.column_names), in_tails])
    root, code, count = (column.to_numpy() for column in counted.columns)
    return Extensions(root, slot=code, item=code, count=count)


def known_items(counts: Ints, cutoff: int) -> Extensions:
    """The same for a single root, whose items have these `counts`."""
    code = np.flatnonzero(counts >= cutoff)
    return Extensions(np.zeros_like(code), slot=code, item=code, count=counts[code])
