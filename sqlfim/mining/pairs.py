"""The kernel for sparse rows: NumPy lays out each pair in a row as a cell, and SQL counts those.

Unnesting each row twice, to make the pairs in SQL too, takes four times as long.
"""

from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from sqlfim.mining.arrays import slices
from sqlfim.mining.blocks import Blocks
from sqlfim.mining.cells import Cells
from sqlfim.mining.index import mapping
from sqlfim.mining.kernel import Kernel, PlainRows, Rows
from sqlfim.mining.levels import Extensions, Level
from sqlfim.packing import HEAD_BITS, Flags, Ints, nested
from sqlfim.store.flow import mapped, scanned
from sqlfim.store.steps import Sql, compose, number, step
from sqlfim.store.store import Store

#: The sieve has enough buckets for the average one to get at most this share of the cutoff.
SIEVE_LOAD = 1 / 2
#: It pays if so many cells would share each bucket, and the average cell has fewer pairs than this.
SIEVE_CELLS_PER_BUCKET, SIEVE_PAIRS_PER_CELL = 4, 10
#: A slice ends with a whole itemset, so it may pass its budget. This much still fits in an array.
SLICE_OVERRUN = 1.1

#: The cell itself, with so wide a range that DuckDB counts it in a hash table.
_HASHED_CELL = Sql(f"cell % {2**62}")
_NO_SLOT = -1
_HEADS = pa.schema({"prefix": pa.int32(), "head": pa.uint64()})
_HEADS_AND_TAILS = _HEADS.append(pa.field("tail", pa.list_(pa.int32())))


class PairKernel(Kernel):
    """Extends the `wanted` itemsets of a level that is in the order of slots."""

    def __init__(
        self, store: Store, rows: PlainRows, level: Level, wanted: Flags, cells_per_slice: int
    ) -> None:
        self.store, self.level, self.cells_per_slice = store, level, cells_per_slice
        self._wanted = np.flatnonzero(wanted & (level.rank > 0))
        tailed_only = bool(level.slot[wanted].min() >= HEAD_BITS)
        self.blocks = Blocks(store, rows.relation, level, tailed_only)
        self._pairs = self.blocks.pairs_expected()

    def slices(self) -> list[Ints]:
        # An array holds all the cells, and a hash table those that occur.
        held = np.minimum(self.level.rank, self._pairs)[self._wanted]
        return [self._wanted[part] for part in slices(held, self.cells_per_slice)]

    @contextmanager
    def count(self, places: Ints, cutoff: int) -> Iterator[tuple[Extensions, Rows]]:
        cells, pairs = Cells(self.level, places), int(self._pairs[places].sum())
        heavy = self._sieve(cells, pairs, cutoff)
        most_in_array = min(pairs, SLICE_OVERRUN * self.cells_per_slice)
        in_array = cells.kind == np.uint16 or (heavy is None and cells.total < most_in_array)
        key = _cell_in_array(cells) if in_array else _HASHED_CELL
        cell, count = self._count(cells, key, cutoff, heavy)
        child, sibling_number = cells.candidates(cell)
        extensions = self.level.extensions(child, sibling_number - 1, count)
        yield extensions, BlockRows(self.level.count[places], self, places)

    def _sieve(self, cells: Cells, pairs: int, cutoff: int) -> Flags | None:
        """Where nearly all cells are rare: which buckets of them reach the cutoff together.

        A cell's bucket is its low bits. Only the cells of a heavy bucket need counts of their own.
        """
        buckets = 2 ** int(pairs / (SIEVE_LOAD * cutoff)).bit_length()
        few_buckets = buckets < min(cells.total // SIEVE_CELLS_PER_BUCKET, self.cells_per_slice)
        if not few_buckets or pairs >= SIEVE_PAIRS_PER_CELL * cells.total:
            return None
        heavy = np.zeros(buckets, bool)
        bucket = compose("cell % $buckets", buckets=number(buckets))
        heavy[self._count(cells, bucket, cutoff)[0]] = True
        return heavy

    def _count(
        self, cells: Cells, key: Sql, cutoff: int, heavy: Flags | None = None
    ) -> tuple[Ints, Ints]:
        """The (key, count) of all the cells, or of those of the `heavy` buckets."""

        def batches() -> Generator[pa.RecordBatch, None, None]:
            for block in self.blocks:
                for _, matrix in cells.in_block(block, at_least=1):
                    found = matrix.ravel()
                    if heavy is not None:
                        found = found.compress(heavy.take(found & (len(heavy) - 1)))
                    yield pa.record_batch([found], ["cell"])

        with scanned(pa.schema({"cell": pa.from_numpy_dtype(cells.kind)}), batches()) as pairs:
            counted = self.store.arrow(
                step("mining/count_pairs", pairs=pairs, key=key, cutoff=cutoff)
            )
        return counted["key"].to_numpy(), counted["count"].to_numpy()


def _cell_in_array(cells: Cells) -> Sql:
    """The cell itself, in a form that shows DuckDB its range: by a short type, or by a modulo."""
    if cells.kind == np.uint16:
        return Sql("cell")
    return compose("cell % $total", total=number(cells.total))


@dataclass(frozen=True)
class BlockRows(Rows):
    """Rows that are still in the blocks of the level above, where the prefixes have `places`."""

    kernel: PairKernel
    places: Ints

    def project(self, level: Level) -> AbstractContextManager[pa.RecordBatchReader]:
        """The rows for `level.reslotted()`, without those that hold fewer than two of its itemsets.

        They are (prefix, head), with a tail only if some prefix needs one.
        """
        above, blocks = self.kernel.level, self.kernel.blocks
        prefixes, which = np.unique(level.prefix, return_inverse=True)
        cells = Cells(above, self.places[prefixes])
        last_slot = int(level.rank.max())
        sibling_numbers = blocks.numbers(above.prefix[self.places[level.prefix]], level.slot)
        slot_of_cell = mapping(
            keys=cells.of(which, sibling_numbers),
            values=level.rank.astype(np.min_scalar_type(-last_slot - 1)),  # the shortest signed
            missing=_NO_SLOT,
            limit=cells.total,
        )
        prefix_by_number = np.zeros(len(above) + 1, np.int32)
        prefix_by_number[self.places[prefixes] + 1] = prefixes
        schema = _HEADS_AND_TAILS if last_slot >= HEAD_BITS else _HEADS

        def projected(block: Ints) -> pa.Table:
            parts = [
                _packed(prefix_by_number.take(numbers), slot_of_cell(found), last_slot)
                for numbers, found in cells.in_block(block, at_least=2)
            ]
            return pa.Table.from_batches(parts, schema).combine_chunks()

        def batches() -> Generator[pa.RecordBatch, None, None]:
            for table in mapped(projected, blocks, self.kernel.store.threads):
                yield from table.to_batches()

        return scanned(schema, batches())


def _packed(prefix: Ints, slots: Ints, last_slot: int) -> pa.RecordBatch:
    """A row for each column of `slots` that has two or more."""
    # In the shortest word that serves, a shift by a tail's slot or by `_NO_SLOT` gives 0.
    word = np.min_scalar_type(1 << min(last_slot, HEAD_BITS - 1))
    heads = np.bitwise_or.reduce(word.type(1) << slots.astype(word))
    with_tails = last_slot >= HEAD_BITS
    sizes = (slots != _NO_SLOT).sum(axis=0) if with_tails else np.bitwise_count(heads)
    useful = np.flatnonzero(sizes > 1)
    columns = [prefix.take(useful), heads.take(useful).astype(np.uint64)]
    if not with_tails:
        return pa.record_batch(columns, _HEADS)
    rising = np.sort(slots.T[useful]).astype(np.int32)
    in_tail = rising >= HEAD_BITS
    return pa.record_batch(
        [*columns, nested(in_tail.sum(axis=1), rising[in_tail])], _HEADS_AND_TAILS
    )
