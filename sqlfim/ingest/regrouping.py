"""Makes baskets of the long layout's rows in any order, with the rows set aside on disk.

Baskets are numbered as they first appear. Each batch of rows is spooled in the order of its
buckets, which are ranges of those numbers, and then a few buckets at a time are read and sorted.
DuckDB needs several times as long to sort or group the same rows.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa

from sqlfim.ingest.grouping import alike, basket_ids, baskets
from sqlfim.ingest.labels import as_text, one_array
from sqlfim.ingest.options import DoubtError
from sqlfim.ingest.tables import BATCH
from sqlfim.ingest.tally import Tally
from sqlfim.packing import Array
from sqlfim.store.flow import Spool, ahead, mapped

BUCKET_BITS = 10
#: This many buckets hold 2^16 baskets, which NumPy sorts by radix.
_BUCKETS_AT_ONCE = 1 << (16 - BUCKET_BITS)
#: Integers that span no more than this are looked up in an array.
_DENSE_SPAN = 1 << 25
#: Below this, the distance between two integers might not fit 64 bits.
_LOWEST_DENSE = -(1 << 62)


class Numbering:
    """Numbers values from 0, in the order of their first appearance.

    Integers that lie close together are looked up in `_table`, whose first entry is for `_low`, and
    which has -1 for those not seen yet. For any other values it is None, and Arrow hashes them.
    """

    def __init__(self) -> None:
        self._values: list[pa.Array] = []
        self._table: Array | None = np.empty(0, np.int32)
        self._low = 0
        self.size = 0

    @property
    def hashed(self) -> int:
        """How many values each call must hash again."""
        return self.size if self._table is None else 0

    def values(self) -> pa.Array:
        self._values = [pa.concat_arrays(self._values)] if self._values else [pa.nulls(0)]
        return self._values[0]

    def number(self, parts: list[pa.Array]) -> Array:
        if all(pa.types.is_dictionary(part.type) for part in parts):
            # A NULL is numbered with each dictionary, and its index stands for the missing ones.
            spelled = [
                pa.concat_arrays([p.dictionary, pa.nulls(1, p.type.value_type)]) for p in parts
            ]
            edges = np.cumsum([0, *map(len, spelled)])
            numbers = self.number(spelled)
            return np.concatenate(
                [
                    numbers[start:end].take(part.indices.fill_null(end - start - 1).to_numpy())
                    for part, (start, end) in zip(parts, pairwise(edges), strict=True)
                ]
            )
        if len({part.type for part in self._values + parts}) > 1:
            both = self._values + parts
            numeric = all(pa.types.is_integer(part.type) for part in both)
            both = alike(both) if numeric else [self._spelled(part) for part in both]
            self._values, parts = both[: len(self._values)], both[len(self._values) :]
        values = pa.chunked_array(parts)
        found = self._looked_up(values)
        if found is None:
            self._table = None
            everything = pa.chunked_array(self._values + parts)
            coded = one_array(everything.dictionary_encode(null_encoding="encode"))
            found = coded.indices[self.size :].to_numpy()
            self._values, self.size = [coded.dictionary], len(coded.dictionary)
        return found

    @staticmethod
    def _spelled(part: pa.Array) -> pa.Array:
        return part if part.type == pa.string() else as_text(part)

    def _looked_up(self, values: pa.ChunkedArray) -> Array | None:
        if self._table is None or not pa.types.is_signed_integer(values.type) or values.null_count:
            return None
        keys = values.to_numpy()
        low, high = int(keys.min()), int(keys.max()) + 1
        if not self.size:
            self._low = low
        before, after = max(self._low - low, 0), max(high - self._low - len(self._table), 0)
        if before + len(self._table) + after > _DENSE_SPAN or low < _LOWEST_DENSE:
            return None
        if before or after:
            self._table = np.pad(self._table, (before, after), constant_values=-1)
            self._low -= before
        places = np.subtract(keys, self._low, dtype=np.int64)
        found: Array = self._table.take(places)
        if len(unseen := np.flatnonzero(found < 0)):
            # The table holds each new key's first row for a moment, counted back from the end.
            missing, rows = places.take(unseen), np.arange(-len(unseen), 0, dtype=np.int32)
            np.minimum.at(self._table, missing, rows)
            firsts = self._table.take(missing)
            new = missing.compress(is_first := firsts == rows)
            self._table[new] = np.arange(self.size, self.size + len(new))
            found[unseen] = is_first.cumsum(dtype=np.int32).take(firsts) + (self.size - 1)
            self._values.append(pa.array(new + self._low).cast(values.type))
            self.size += len(new)
        return found


def regrouped(
    files: Iterable[Iterable[pa.Table]],
    keys: int,
    tally: Tally,
    spool: Spool,
    threads: int | None,
    ask_of_repeats: bool,
) -> Iterator[pa.Table]:
    """A basket for each id, in the order of first appearance.

    An id that is in several of the `files` is one basket, or with `ask_of_repeats` a doubt.
    """
    ids, columns = Numbering(), dict[str, Numbering]()

    def hashed() -> int:
        return max(numbering.hashed for numbering in (ids, *columns.values()))

    def numbered() -> Iterator[Array]:
        """Batches of rows in which the basket, and every other cell, is a number."""
        # A file's first and last baskets may have been cut in two when a log was rotated.
        at_edges: list[int] = []
        for batches in files:
            earlier, own_edges = ids.size, list[int]()
            identified = mapped(lambda batch: _identified(batch, keys, tally), batches, threads)
            for group in _outnumbering(identified, hashed):
                cells = [ids.number([one_array(rows["basket"]) for rows in group])]
                for name in group[0].column_names[1:]:
                    numbering = columns.setdefault(name, Numbering())
                    cells.append(numbering.number([one_array(rows[name]) for rows in group]))
                if earlier:
                    shared = cells[0][cells[0] < earlier]
                    tally.add("across_files", len(shared))
                    if ask_of_repeats and len(doubtful := shared[~np.isin(shared, at_edges)]):
                        raise _ids_in_doubt(ids.values()[doubtful[0]].as_py())
                own_edges = [*(own_edges[:1] or cells[0][:1]), cells[0][-1]]
                for start in range(0, len(cells[0]), BATCH):
                    yield np.stack([column[start : start + BATCH] for column in cells], axis=1)
            at_edges += own_edges

    def set_aside(rows: Array) -> tuple[int, Array]:
        """Spool a batch by bucket. Give its offset there, and the row at which each one starts."""
        buckets = rows[:, 0] >> BUCKET_BITS
        order = buckets.astype(np.min_scalar_type(buckets.max())).argsort(kind="stable")
        edges = np.append(0, np.cumsum(np.bincount(buckets))).astype(np.int32)
        return spool.add(rows.take(order, axis=0).data), edges

    spooled = list(mapped(set_aside, ahead(numbered(), threads), threads))
    labels = {name: numbering.values() for name, numbering in columns.items()}
    all_ids, width = ids.values(), 1 + len(labels)
    row_bytes = width * np.dtype(np.int32).itemsize

    def sorted_baskets(buckets: tuple[int, int]) -> pa.Table:
        """The baskets of a range of buckets, whose rows are gathered from every batch."""
        parts = []
        for offset, edges in spooled:
            start, end = edges.take(buckets, mode="clip").tolist()
            parts.append(spool.read(offset + row_bytes * start, row_bytes * (end - start)))
        rows = np.frombuffer(b"".join(parts), np.int32).reshape(-1, width)
        first = buckets[0] << BUCKET_BITS
        owners = (rows[:, 0] - first).astype(np.uint16)
        order = owners.argsort(kind="stable")
        edges = np.append(0, np.cumsum(np.bincount(owners)))
        cells = {
            name: pa.DictionaryArray.from_arrays(rows[:, place].take(order), values, safe=False)
            for place, (name, values) in enumerate(labels.items(), 1)
        }
        return baskets(pa.table(cells), edges, all_ids[first : first + len(edges) - 1], tally)

    yield from mapped(sorted_baskets, _ranges([edges for _, edges in spooled]), threads)


def _ids_in_doubt(example: object) -> DoubtError:
    return DoubtError(
        f"The basket id {example!r:.60} is in more than one file. Ids may start again in each "
        "file, or a basket's rows may be spread over several.",
        {"ids_repeat": True},
        {"ids_repeat": False},
    )


def _identified(batch: pa.Table, keys: int, tally: Tally) -> pa.Table:
    """The rows that have an id, with it in front."""
    ids = basket_ids(batch.columns[1 : 1 + keys])
    rows = batch.select([0, *range(1 + keys, batch.num_columns)]).add_column(0, "basket", [ids])
    tally.add("no_id", ids.null_count)
    return rows.filter(ids.is_valid()) if ids.null_count else rows


def _outnumbering(
    batches: Iterable[pa.Table], hashed: Callable[[], int]
) -> Iterator[list[pa.Table]]:
    """Groups of batches that outnumber the values hashed so far, which keeps the work linear."""
    group: list[pa.Table] = []
    for batch in filter(len, batches):
        group.append(batch)
        if sum(map(len, group)) >= 2 * hashed():
            yield group
            group = []
    if group:
        yield group


def _ranges(spooled: list[Array]) -> Iterator[tuple[int, int]]:
    """Consecutive buckets that hold about a batch of rows."""
    buckets = max(map(len, spooled), default=1) - 1
    before = np.zeros(buckets + 1, np.int64)
    for edges in spooled:
        before += edges.take(np.arange(buckets + 1), mode="clip")
    start = 0
    while start < buckets:
        end = int(np.searchsorted(before, before[start] + BATCH))
        end = min(end, start + _BUCKETS_AT_ONCE, buckets)
        yield start, end
        start = end
