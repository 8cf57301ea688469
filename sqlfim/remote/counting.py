"""Counts a family on baskets that come in parts, with the one miner's counter."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import floor

import pyarrow as pa

from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.mining.counter import count
from sqlfim.mining.search import NEVER, Scope
from sqlfim.store.steps import step
from sqlfim.store.store import Store

#: The packed baskets that are held at once, by the client or by one Spark task.
PART_BYTES = 64 << 20

SCHEMA = pa.schema(
    {
        "codes": pa.list_(pa.int32()),
        "member": pa.int32(),
        "count": pa.int64(),
        "excess": pa.float64(),
    }
)


@dataclass(frozen=True)
class CountingJob:
    """A family to count. It is all that an executor is sent.

    Most of a negative border is very rare, and listing it would cost more than the counting. So a
    part lists a border itemset only if its support there is above `share`, and says by what count
    it is above: its `excess`. Over all the parts, no itemset's count can then be more than `share`
    of the baskets plus the sum of its excesses.
    """

    labels: list[str]
    family: pa.Array
    scope: Scope
    #: None leaves the border out.
    share: float | None

    def parts(self, store: Store, chunks: Iterable[pa.Array]) -> Iterator[pa.Table]:
        """A table of `SCHEMA` for each part of the `chunks`, which hold lists of labels."""
        for part in _gathered(map(Vocabulary(self.labels).pack, chunks)):
            allowed = (self.share or 0) * len(part)
            border_from = NEVER if self.share is None else floor(allowed) + 1
            baskets = step("remote/one_root", rows=part)
            counted = count(store, baskets, self.family, 1, border_from, self.scope)
            excess = counted["count"].to_numpy() - allowed
            yield counted.append_column("excess", [excess]).select(SCHEMA.names).cast(SCHEMA)


def added(store: Store, parts: Iterable[pa.Table]) -> pa.Table:
    """The sum of the parts' counts, one at a time."""
    total = SCHEMA.empty_table()
    for part in parts:
        both = pa.concat_tables([total, part])
        total = store.arrow(step("remote/add_parts", parts=both)).cast(SCHEMA)
    return total


def _gathered(chunks: Iterable[pa.Table]) -> Iterator[pa.Table]:
    held: list[pa.Table] = []
    size = 0
    for chunk in chunks:
        held.append(chunk)
        size += chunk.nbytes
        if size >= PART_BYTES:
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)
