"""Which baskets a file has gained or changed since an earlier state of it.

More bytes can change baskets that were read before: they may finish half a line, or give an order
another row. So both states are read as baskets, and the baskets are compared.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

import duckdb
import numpy as np
import pyarrow as pa

from sqlfim.ingest.known.snapshots import Snapshot
from sqlfim.ingest.reading import Reading, read
from sqlfim.packing import Array
from sqlfim.store.store import Store


def reading_alike(store: Store, earlier: list[Snapshot], reading: Reading) -> Reading:
    """The earlier states of some files, read as the files are now, however little they held."""
    plan = reading.plan
    header = plan.header if plan.layout == "lines" else reading.found.get("header")
    return read(store, earlier, replace(plan, header=header))


def fingerprints(chunk: pa.Table) -> Array:
    """A hash of all that each basket holds. It is never stored, so DuckDB may change it."""
    with _scratch_database().cursor() as connection:
        rows = connection.from_arrow(chunk).set_alias("each_basket")
        # As text, since two readings may give one column different types.
        return np.asarray(rows.select("hash(each_basket::VARCHAR)").to_arrow_table()[0])


def all_fingerprints(chunks: Iterable[pa.Table]) -> Array:
    return np.concatenate([np.empty(0, np.uint64), *map(fingerprints, chunks)])


@cache
def _scratch_database() -> duckdb.DuckDBPyConnection:
    """Not the store, which is busy writing the chunks while they are compared."""
    return duckdb.connect(config={"threads": 1})


class Unmatched:
    """Baskets, known by their fingerprints, each of which can be matched once by an equal one."""

    def __init__(self, prints: Array) -> None:
        self._prints, self._left = np.unique(prints, return_counts=True)

    def __len__(self) -> int:
        return int(self._left.sum())

    def match(self, chunk: pa.Table) -> Array:
        """Whether each of a chunk's baskets finds an equal, which is then used up."""
        prints, matched = fingerprints(chunk), np.zeros(len(chunk), bool)
        rows = np.flatnonzero(np.isin(prints, self._prints))
        rows = rows[np.argsort(prints[rows], kind="stable")]
        kinds = self._prints.searchsorted(prints[rows])
        equals_before = np.arange(len(rows)) - kinds.searchsorted(kinds)
        finds_one = equals_before < self._left[kinds]
        np.subtract.at(self._left, kinds[finds_one], 1)
        matched[rows[finds_one]] = True
        return matched
