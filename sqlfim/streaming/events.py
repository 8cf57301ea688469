"""What entered the frequent itemsets, left them or changed, from one batch to the next."""

import numpy as np
import pyarrow as pa

from sqlfim.mining.labels import labelled
from sqlfim.packing import Array, flat, nested
from sqlfim.streaming.tracked import Tracked
from sqlfim.streaming.window import Verdict

#: A frequent itemset has changed when its support is this many times that of its last event.
CHANGE = 1.5 - 1e-9
KINDS = ("entered", "left", "changed")

_NOTED = pa.schema(
    {
        "batch": pa.int64(),
        "kind": pa.int8(),
        "codes": pa.list_(pa.int32()),
        "support": pa.float64(),
        "midpoint": pa.int64(),
    }
)


class Events:
    """The events of some consecutive batches."""

    def __init__(self) -> None:
        self._noted: list[pa.RecordBatch] = []

    def note(self, batch: int, tracked: Tracked, verdict: Verdict) -> None:
        announced, supports = tracked["announced"], verdict.supports
        was, frequent = announced > 0, verdict.frequent
        steady = (supports < announced * CHANGE) & (announced < supports * CHANGE)
        members = np.flatnonzero((was != frequent) | (frequent & ~steady))
        if not len(members):
            return
        tracked.vectors["announced"] = announced = announced.copy()
        announced[members] = np.where(frequent[members], supports[members], 0)
        columns = [
            np.full(len(members), batch),
            (was[members] * (1 + frequent[members])).astype(np.int8),
            tracked.codes.take(members),
            pa.array(supports[members], from_pandas=True),  # NaN, in a skipped batch, is NULL
            midpoints(verdict, members),
        ]
        self._noted.append(pa.record_batch(columns, schema=_NOTED))

    def table(self, labels: list[str], first: int, times: pa.Array) -> pa.Table:
        """(batch, time, event, items, support, midpoint), given the `times` from batch `first`."""
        noted = pa.Table.from_batches(self._noted, _NOTED).sort_by(
            [("batch", "ascending"), ("kind", "ascending"), ("support", "descending")]
        )
        return pa.table(
            {
                "batch": noted["batch"],
                "time": times.take(noted["batch"].to_numpy() - first),
                "event": pa.array(KINDS).take(noted["kind"]),
                "items": spelled(noted["codes"], labels),
                "support": noted["support"],
                "midpoint": noted["midpoint"],
            }
        )


def midpoints(verdict: Verdict, members: Array) -> pa.Array:
    if verdict.midpoints is None:
        return pa.nulls(len(members), pa.int64())
    return pa.array(verdict.midpoints[members], pa.int64())


def spelled(codes: pa.Array | pa.ChunkedArray, labels: list[str]) -> pa.ChunkedArray:
    """Itemsets as sorted labels, at a cost that follows the itemsets and not the vocabulary."""
    lengths, values = flat(codes)
    used, values = np.unique(values, return_inverse=True)
    known = pa.array([labels[code] for code in used.tolist()], pa.string())
    return labelled(nested(lengths, values), known).cast(pa.list_(pa.string()))
