"""What a Spark task runs on its partition: the same DuckDB SQL as a local count."""

from collections.abc import Iterable, Iterator
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.remote.counting import SCHEMA, CountingJob
from sqlfim.store.store import Store

COLUMNS = "codes array<int>, member int, count bigint, excess double"


def count(job: CountingJob, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """The counts in a partition of (items, checksum). The empty itemset carries the checksum."""
    checksums = []

    def baskets() -> Iterator[pa.Array]:
        for batch in batches:
            checksums.append(pc.sum(batch["checksum"], min_count=0).as_py())
            yield batch["items"]

    for part in job.parts(_store(), baskets()):
        yield from part.to_batches()
    yield pa.RecordBatch.from_pylist([{"codes": [], "count": sum(checksums)}], SCHEMA)


@cache
def _store() -> Store:
    """In memory, and kept for the worker's next task. Spark gives a task one core."""
    return Store(threads=1)
