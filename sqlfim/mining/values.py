"""An itemset's value: what its own items are worth, in the baskets that hold them all.

NumPy lays out each occurrence of an itemset with its worth, and SQL sums those. A dense answer has
far too many occurrences for that. There, SQL sums the worths of equal heads first, and takes those
sums down the trie.
"""

from collections.abc import Generator, Iterator
from contextlib import ExitStack

import numpy as np
import pyarrow as pa

from sqlfim.mining.levels import slices
from sqlfim.mining.occurrences import ValuedBaskets
from sqlfim.mining.trie import Trie
from sqlfim.packing import Flags, Floats, Ints, bits, spans
from sqlfim.store.aside import aside
from sqlfim.store.flow import MOST_THREADS, scanned
from sqlfim.store.steps import Sql, compose, joined, number, step
from sqlfim.store.store import Store

BASKETS_PER_BATCH = 1 << 19
#: The baskets of a node are merged if each leads to this many occurrences, and they are this many.
MERGED_OCCURRENCES, MERGED_BASKETS = 1000, 200
#: The most merged rows that are joined to children in one query.
ROWS_PER_SLICE = 4_000_000

_OCCURRENCES = pa.schema({"node": pa.int64(), "worth": pa.float64()})
_HEAD_WORTHS = pa.schema(
    {"node": pa.int64(), "head": pa.uint64(), "bit": pa.uint64(), "worth": pa.float64()}
)


def values(store: Store, baskets: Sql, itemsets: pa.Table) -> Floats:
    """The value of each of (root, codes, count) in baskets (root, head, tail, worth).

    `worth` has a number for each of a basket's items, in the order of their codes. A NULL adds
    nothing. The counts serve only to choose the quicker way.
    """
    if not len(itemsets):
        return np.zeros(0)
    store.report(f"Adding up the values of {len(itemsets):,} itemsets")
    trie = Trie(itemsets)
    dense = (trie.occurrences >= MERGED_OCCURRENCES * trie.count) & (trie.count >= MERGED_BASKETS)
    totals = np.zeros(len(trie))
    valued = step("mining/valued_baskets", baskets=baskets, roots=trie.roots)
    with aside(store) as adder, store.batches(valued, BASKETS_PER_BATCH) as batches:
        for batch in batches:
            for sums in _sums(adder, trie, batch, dense):
                totals[sums["node"].to_numpy()] += sums["value"].to_numpy()
    return np.asarray(totals[trie.nodes])


def _sums(store: Store, trie: Trie, batch: pa.RecordBatch, dense: Flags) -> Iterator[pa.Table]:
    """Tables of (node, value), which together have each node that occurs in the batch."""
    # Each part is a source of its own, so that DuckDB has several laid out at once.
    size = -(-len(batch) // min(store.threads or MOST_THREADS, MOST_THREADS))
    parts = [ValuedBaskets(batch[at : at + size], trie) for at in range(0, len(batch), size)]
    with ExitStack() as sources:
        laid_out = [
            sources.enter_context(scanned(_OCCURRENCES, _occurrences(part, dense)))
            for part in parts
        ]
        occurrences = joined(" UNION ALL ", (compose("FROM $part", part=part) for part in laid_out))
        sums = store.arrow(
            step("mining/sum_occurrences", occurrences=occurrences, nodes=number(len(trie)))
        )
    yield sums
    if dense.any():
        with (
            scanned(_HEAD_WORTHS, _head_worths(ValuedBaskets(batch, trie), dense)) as worths,
            store.scratch(step("mining/merge_worths", worths=worths)) as merged,
        ):
            nodes = store.arrow(step("mining/sum_merged_worths", merged=merged))
            yield from _sums_below(store, trie, merged, nodes)


def _sums_below(store: Store, trie: Trie, merged: Sql, nodes: pa.Table) -> Iterator[pa.Table]:
    """The values of all that lies below some (node, rows), whose rows are `merged`."""
    parents = nodes["node"].to_numpy()
    many = np.bitwise_count(trie.head_children[parents]).astype(np.int64)
    children = spans(trie.first_child[parents], many)
    for part in slices(np.repeat(nodes["rows"].to_numpy(), many), ROWS_PER_SLICE):
        steps = _steps_to(trie, children[part])
        with store.scratch(step("mining/project_worths", merged=merged, children=steps)) as below:
            sums = store.arrow(step("mining/sum_merged_worths", merged=below))
            yield sums
            yield from _sums_below(store, trie, below, sums)


def _steps_to(trie: Trie, children: Ints) -> pa.Table:
    return pa.table(
        {
            "node": trie.parent[children],
            "child": children,
            "added": bits(trie.item[children]),
            "reach": trie.reach[children],
        }
    )


def _occurrences(baskets: ValuedBaskets, dense: Flags) -> Generator[pa.RecordBatch, None, None]:
    for held in baskets.by_tails():
        yield pa.record_batch([held.node, held.worth], _OCCURRENCES)
        for longer in baskets.by_heads(held.take(np.flatnonzero(~dense.take(held.node)))):
            yield pa.record_batch([longer.node, longer.worth], _OCCURRENCES)


def _head_worths(baskets: ValuedBaskets, dense: Flags) -> Generator[pa.RecordBatch, None, None]:
    for held in baskets.by_tails():
        for columns in baskets.head_worths(held.take(np.flatnonzero(dense.take(held.node)))):
            yield pa.record_batch(list(columns), _HEAD_WORTHS)
