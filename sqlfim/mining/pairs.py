"""The step for sparse rows: each pair in a row is laid out as a number, and SQL counts those.

Unnesting each row twice, to make the pairs in SQL too, takes four times as long.
"""

from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager

import numpy as np
import pyarrow as pa

from sqlfim.mining.blocks import Blocks, meetings
from sqlfim.mining.levels import Index, nodes, paired_with, ranks, slices
from sqlfim.packing import HEAD_BITS, Array, nested
from sqlfim.store.flow import mapped, scanned
from sqlfim.store.steps import Sql, compose, number, step
from sqlfim.store.store import Store

#: DuckDB counts in an array when the keys have a known range. This range makes it hash instead.
_HASHED = 2**62
_HEADS = pa.schema({"prefix": pa.int32(), "head": pa.uint64()})
_ROWS = _HEADS.append(pa.field("tail", pa.list_(pa.int32())))


class Pairs:
    """The rows of a level that is sorted by slot. An itemset pairs with its earlier siblings.

    With `tailed_only`, no itemset of the heads will be extended.
    """

    def __init__(
        self, store: Store, rows: Sql, level: Array, tailed_only: bool, cells: int
    ) -> None:
        self.store, self.level, self.cells_per_slice = store, level, cells
        self.blocks = Blocks(store, rows, level, tailed_only)

    def slices(self, prefixes: Array) -> Iterator[slice]:
        """As many at a time as can be counted in the memory for one slice."""
        numbers = self.blocks.numbers(prefixes["prefix"], prefixes["slot"])
        cells = np.minimum(self.blocks.ranks, self.blocks.pairs)  # in an array, or a hash table
        return slices(cells[numbers], self.cells_per_slice)

    def count(self, prefixes: Array, floor: int) -> Array:
        """The extensions of `prefixes` that reach `floor`."""
        cells = _Cells(self.blocks, prefixes)
        if not cells.total:
            return nodes(count=np.zeros(0))
        occurring, heavy = int(self.blocks.pairs[cells.numbers].sum()), None
        buckets = 1 << (2 * occurring // floor).bit_length()
        if buckets < min(cells.total // 4, self.cells_per_slice) and occurring < 10 * cells.total:
            # An array of all the cells would be nearly empty. Cells can share a bucket instead,
            # and only those of the buckets that reach the floor need counts of their own.
            heavy = np.zeros(buckets, bool)
            heavy[self._count(cells, buckets, floor)["cell"].to_numpy()] = True
        in_array = heavy is None and cells.total < min(occurring, 1.1 * self.cells_per_slice)
        counted = self._count(cells, cells.total if in_array else _HASHED, floor, heavy)
        prefix, other = cells.pairs(counted["cell"].to_numpy())
        return paired_with(self.level, other - 1, prefix, counted["count"].to_numpy())

    def _count(
        self, cells: "_Cells", size: int, floor: int, heavy: Array | None = None
    ) -> pa.Table:
        """Count the cells modulo `size`: all of them, or those of the `heavy` buckets."""

        def batches() -> Generator[pa.RecordBatch, None, None]:
            for block in self.blocks:
                for _, matrix in cells.in_block(block, earlier=1):
                    found = matrix.ravel()
                    if heavy is not None:
                        found = found.compress(heavy.take(found & len(heavy) - 1))
                    yield pa.record_batch([found], ["cell"])

        # DuckDB counts in an array only where it knows the range: from a modulo, or a short type.
        short = cells.kind == np.uint16 and size >= cells.total
        cell = Sql("cell") if short else compose("cell % $size", size=number(size))
        with scanned(pa.schema({"cell": pa.from_numpy_dtype(cells.kind)}), batches()) as pairs:
            return self.store.arrow(step("mining/count_pairs", pairs=pairs, cell=cell, floor=floor))

    def project(
        self, prefixes: Array, level: Array
    ) -> AbstractContextManager[pa.RecordBatchReader]:
        """The rows of `prefixes` that hold two of their extensions, which are `level`.

        Each prefix's extensions take the slots from 0, in turn. There is a tail only if needed.
        """
        children, child = np.unique(level["prefix"], return_inverse=True)
        cells = _Cells(self.blocks, prefixes[children])
        slots = ranks(level)
        most = int(slots.max())
        others = self.blocks.numbers(prefixes["prefix"][level["prefix"]], level["slot"])
        index = Index(cells.of(child, others), cells.total)
        slots_of = index.mapping(slots.astype(np.min_scalar_type(-most - 1)), missing=-1)
        prefix_of = np.zeros(len(self.blocks.ranks), np.int32)
        prefix_of[cells.numbers] = children
        word = np.min_scalar_type(1 << min(most, HEAD_BITS - 1))
        schema = _ROWS if most >= HEAD_BITS else _HEADS

        def rows(own: Array, slots: Array) -> pa.RecordBatch:
            heads = np.bitwise_or.reduce(word.type(1) << slots.astype(word))
            sizes = np.bitwise_count(heads) if schema is _HEADS else (slots >= 0).sum(axis=0)
            useful = np.flatnonzero(sizes > 1)
            columns = [prefix_of.take(own.take(useful)), heads.take(useful).astype(np.uint64)]
            if schema is _ROWS:
                tails = np.sort(slots.T[useful]).astype(np.int32)
                columns.append(nested((tails >= HEAD_BITS).sum(axis=1), tails[tails >= HEAD_BITS]))
            return pa.record_batch(columns, schema)

        def projected(block: Array) -> pa.Table:
            parts = [rows(own, slots_of(found)) for own, found in cells.in_block(block, earlier=2)]
            return pa.Table.from_batches(parts, schema).combine_chunks()

        def batches() -> Generator[pa.RecordBatch, None, None]:
            for table in mapped(projected, self.blocks, self.store.threads):
                yield from table.to_batches()

        return scanned(schema, batches())


class _Cells:
    """Gives each of some prefixes a cell for each earlier sibling, in one triangular range."""

    def __init__(self, blocks: Blocks, prefixes: Array) -> None:
        self.numbers = blocks.numbers(prefixes["prefix"], prefixes["slot"])
        self._ends = np.cumsum(blocks.ranks[self.numbers])
        self.total = int(self._ends.max(initial=0))
        self.kind = np.min_scalar_type(max(self.total, 2**8))
        self._chosen = np.zeros(len(blocks.ranks), bool)
        self._bases = np.zeros(len(blocks.ranks), np.int64)
        self._chosen[self.numbers], self._bases[self.numbers] = True, self._ends - self.numbers

    def of(self, prefix: Array, other: Array) -> Array:
        """The cells of some of the prefixes with the siblings that have the `other` numbers."""
        cells: Array = self._bases[self.numbers[prefix]] + other
        return cells

    def pairs(self, cells: Array) -> tuple[Array, Array]:
        """The inverse of `of`."""
        cells = cells.astype(np.int64)
        prefix = np.searchsorted(self._ends, cells, "right")
        return prefix, cells - self._bases[self.numbers[prefix]]

    def in_block(self, block: Array, earlier: int) -> Iterator[tuple[Array, Array]]:
        """The prefixes' numbers in a block, some at a time, and a column of cells for each."""
        bases = self._bases.astype(self.kind)  # those below 0 wrap around, and so do the sums
        for own, others in meetings(block, self._chosen, earlier):
            yield own, np.add(others, bases.take(own), dtype=self.kind, casting="unsafe")
