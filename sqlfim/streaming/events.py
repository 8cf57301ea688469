"""What entered the frequent itemsets, left them or changed, from one batch to the next."""

from typing import Any

import numpy as np
import pyarrow as pa

from sqlfim.packing import Array
from sqlfim.streaming.labels import Labels
from sqlfim.streaming.window import Verdict, Window

#: A frequent itemset has changed when its support is this many times that of its last event.
#: It is a hair under 1.5, so that rounding cannot hide a change of exactly a half.
CHANGE = 1.5 - 1e-9
KINDS = ("entered", "left", "changed")
ENTERED, LEFT, CHANGED = range(len(KINDS))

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

    def note(self, batch: int, window: Window[Any], verdict: Verdict) -> None:
        """Announce how the verdict differs from what the window has announced so far."""
        announced, supports = window.announced, verdict.supports
        was, frequent = window.reported, verdict.frequent
        steady = (supports < announced * CHANGE) & (announced < supports * CHANGE)
        members = np.flatnonzero((was != frequent) | (frequent & ~steady))
        if not len(members):
            return
        was, frequent = was[members], frequent[members]
        announced[members] = np.where(frequent, supports[members], 0)
        columns = [
            np.full(len(members), batch),
            np.select([~was, ~frequent], [ENTERED, LEFT], CHANGED).astype(np.int8),
            window.tracked.codes.take(members),
            pa.array(supports[members], from_pandas=True),  # NaN, in a skipped batch, is NULL
            midpoints(verdict, members),
        ]
        self._noted.append(pa.record_batch(columns, schema=_NOTED))

    def table(self, labels: Labels, first: int, times: pa.Array) -> pa.Table:
        """(batch, time, event, items, support, midpoint), given the `times` from batch `first`."""
        noted = pa.Table.from_batches(self._noted, _NOTED).sort_by(
            [("batch", "ascending"), ("kind", "ascending"), ("support", "descending")]
        )
        return pa.table(
            {
                "batch": noted["batch"],
                "time": times.take(noted["batch"].to_numpy() - first),
                "event": pa.array(KINDS).take(noted["kind"]),
                "items": labels.spelled(noted["codes"]),
                "support": noted["support"],
                "midpoint": noted["midpoint"],
            }
        )


def midpoints(verdict: Verdict, members: Array) -> pa.Array:
    if verdict.midpoints is None:
        return pa.nulls(len(members), pa.int64())
    return pa.array(verdict.midpoints[members], pa.int64())
