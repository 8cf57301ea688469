"""A stream's labels and their codes. The labels that fall out of use are dropped now and then."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.mining.labels import labelled
from sqlfim.packing import HEAD_BITS, flat, nested
from sqlfim.store.store import Store
from sqlfim.streaming.record import StreamRecord

#: Unused labels are dropped when there are this many labels, and twice as many as were kept the
#: last time.
CROWDED_FROM = 10_000


class Labels:
    def __init__(self, store: Store, record: StreamRecord) -> None:
        self.store, self.record = store, record
        stored = store.arrow(record.step("items"))["label"].to_pylist()
        self.vocabulary = Vocabulary(stored, record.settings["fold_case"])
        self.kept = record.labels_kept
        self._stored = len(stored)

    @property
    def crowded(self) -> bool:
        return len(self.vocabulary.labels) > max(2 * self.kept, CROWDED_FROM)

    def spelled(self, codes: pa.Array | pa.ChunkedArray) -> pa.ChunkedArray:
        """Itemsets as sorted labels, at a cost that follows the itemsets and not the vocabulary."""
        lengths, values = flat(codes)
        used, values = np.unique(values, return_inverse=True)
        known = pa.array([self.vocabulary.labels[code] for code in used.tolist()], pa.string())
        return labelled(nested(lengths, values), known).cast(pa.list_(pa.string()))

    def drop_unused(self, tracked_codes: pa.Array) -> Callable[[Any], pa.Array] | None:
        """Keep the labels of the stored baskets and the tracked itemsets, and close the gaps.

        Heads stay as they are, and tails in order. If any code has changed, this gives the function
        that turns lists of old codes into new, which it has applied to the stored baskets.
        """
        labels = self.vocabulary.labels
        in_tails = self.store.arrow(self.record.step("used_codes"))["code"].to_numpy()
        in_heads = np.arange(min(HEAD_BITS, len(labels)))
        used = np.unique(np.concatenate([in_heads, in_tails, flat(tracked_codes)[1]]))
        self.kept = len(used)
        if len(used) == len(labels):
            return None
        new_codes = np.zeros(len(labels), np.int32)
        new_codes[used] = np.arange(len(used))

        def recoded(lists: Any) -> pa.Array:
            lengths, codes = flat(lists)
            return nested(lengths, new_codes[codes])

        with self.store.function(recoded, ["INTEGER[]"], "INTEGER[]") as function:
            self.store.run(self.record.step("recode", recoded=function))
        kept_labels = map(labels.__getitem__, used.tolist())
        self.vocabulary = Vocabulary(kept_labels, self.record.settings["fold_case"])
        self.record.remove(self.store, "stream_items")
        self._stored = 0
        return recoded

    def save(self) -> None:
        new = self.vocabulary.labels[self._stored :]
        rows = pa.table({"code": self._stored + np.arange(len(new)), "label": new})
        self.record.insert(self.store, "stream_items", rows)
        self._stored += len(new)
