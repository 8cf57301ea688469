"""An itemset's value: what its own items are worth, in the baskets that hold them all.

NumPy lays out each occurrence of an itemset with its worth, and SQL sums those. A dense answer has
far too many occurrences for that. There, SQL sums the worths of equal heads first, and takes those
sums down the trie.
"""

import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from itertools import chain, islice

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import slices
from sqlfim.mining.occurrences import STAPLES, Occurrences, ValuedBaskets
from sqlfim.mining.trie import Trie
from sqlfim.packing import Flags, Floats, Ints, bits, spans
from sqlfim.store.aside import aside
from sqlfim.store.flow import MOST_THREADS, scanned
from sqlfim.store.steps import Sql, compose, joined, number, step
from sqlfim.store.store import Store

#: A batch's worths stay in the processor's cache. Each query has a fixed cost, so it takes many.
BASKETS_PER_BATCH, BATCHES_PER_QUERY = 1 << 15, 32
#: The baskets of a node are merged if each leads to this many occurrences, and they are this many.
MERGED_OCCURRENCES, MERGED_BASKETS = 1000, 200
#: The most merged rows that are joined to children in one query.
ROWS_PER_SLICE = 4_000_000

#: An array for more combinations would take too much memory. So wide a range has DuckDB hash them.
COMBINATIONS_IN_ARRAY, _HASHED = 1 << 20, 2**31 - 1

_OCCURRENCES = pa.schema(
    {"combination": pa.int32(), "worth": pa.float64()}
    | {f"staple_{code}": pa.float64() for code in range(STAPLES)}
)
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
    stems = _Stems(trie)
    totals = np.zeros(len(trie))
    valued = step("mining/valued_baskets", baskets=baskets, roots=trie.roots)
    with aside(store) as adder, store.batches(valued, BASKETS_PER_BATCH) as reader:
        while batches := [ValuedBaskets(b, trie) for b in islice(reader, BATCHES_PER_QUERY)]:
            sparse_sums = _sum_occurrences(adder, stems, batches, ~dense)
            for sums in chain([sparse_sums], _sum_merged(adder, trie, batches, dense)):
                totals[sums["node"].to_numpy()] += sums["value"].to_numpy()
    return totals[trie.nodes]


class _Stems:
    """A node's stem is its itemset without the staples. Only the stems' occurrences are laid out.

    SQL sums them by combination: a number for the stem and the staples that the basket has with it.
    """

    def __init__(self, trie: Trie) -> None:
        stem, staples = np.arange(len(trie)), np.zeros(len(trie), np.int32)
        while len(climbing := np.flatnonzero(trie.item[stem] < STAPLES)):
            staples[climbing] |= 1 << trie.item[stem[climbing]]
            stem[climbing] = trie.parent[stem[climbing]]
        numbers = (np.cumsum(staples == 0) - 1).astype(np.int32)[stem]
        self.first_combination = numbers << STAPLES
        self.combinations = int(numbers.max() + 1) << STAPLES
        self.nodes = pa.table({"node": np.arange(len(trie)), "stem": numbers, "staples": staples})


def _sum_occurrences(
    store: Store, stems: _Stems, batches: list[ValuedBaskets], sparse: Flags
) -> pa.Table:
    """The (node, value) of the `sparse` nodes, and of those below them in the head."""

    def laid_out(share: list[ValuedBaskets]) -> Generator[pa.RecordBatch, None, None]:
        for baskets in share:
            staples, worths = baskets.staples()
            for held in _among(sparse, baskets.by_tails()):
                for node, basket, worth in chain([held], baskets.by_heads(held)):
                    combination = stems.first_combination.take(node) + staples.take(basket)
                    columns = [combination, worth, *(staple.take(basket) for staple in worths)]
                    yield pa.record_batch(columns, _OCCURRENCES)

    # Each thread gets a source of its own, so that they can all lay out occurrences at once.
    threads = min(store.threads or os.cpu_count() or 1, MOST_THREADS, len(batches))
    in_array = stems.combinations <= COMBINATIONS_IN_ARRAY
    with ExitStack() as stack:
        parts = (laid_out(batches[thread::threads]) for thread in range(threads))
        sources = [stack.enter_context(scanned(_OCCURRENCES, part)) for part in parts]
        return store.arrow(
            step(
                "mining/sum_occurrences",
                occurrences=joined(" UNION ALL ", (compose("FROM $s", s=s) for s in sources)),
                combinations=number(stems.combinations if in_array else _HASHED),
                nodes=stems.nodes,
            )
        )


def _sum_merged(
    store: Store, trie: Trie, batches: list[ValuedBaskets], dense: Flags
) -> Iterator[pa.Table]:
    """The (node, value) of the `dense` nodes, and of those below them in the head."""

    def laid_out() -> Generator[pa.RecordBatch, None, None]:
        for baskets in batches:
            for held in _among(dense, baskets.by_tails()):
                for columns in baskets.head_worths(held):
                    yield pa.record_batch(list(columns), _HEAD_WORTHS)

    if dense.any():
        with (
            scanned(_HEAD_WORTHS, laid_out()) as worths,
            store.scratch(step("mining/merge_worths", worths=worths)) as merged,
        ):
            yield from _sums_from(store, trie, merged)


def _among(chosen: Flags, occurrences: Iterator[Occurrences]) -> Iterator[Occurrences]:
    return (held.take(np.flatnonzero(chosen.take(held.node))) for held in occurrences)


def _sums_from(store: Store, trie: Trie, merged: Sql) -> Iterator[pa.Table]:
    """The (node, value) of the nodes that have `merged` worths, and then of all below them."""
    sums = store.arrow(step("mining/sum_merged_worths", merged=merged))
    yield sums
    parents = sums["node"].to_numpy()
    many = np.bitwise_count(trie.head_children[parents]).astype(np.int64)
    children = spans(trie.first_child[parents], many)
    for part in slices(np.repeat(sums["rows"].to_numpy(), many), ROWS_PER_SLICE):
        steps = _steps_to(trie, children[part])
        with store.scratch(step("mining/project_worths", merged=merged, children=steps)) as below:
            yield from _sums_from(store, trie, below)


def _steps_to(trie: Trie, children: Ints) -> pa.Table:
    return pa.table(
        {
            "node": trie.parent[children],
            "child": children,
            "added": bits(trie.item[children]),
            "reach": trie.reach[children],
        }
    )
