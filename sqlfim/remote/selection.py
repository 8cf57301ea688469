"""A linked dataset's baskets: samples come here to be mined, and counting goes to the table."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from math import floor, sqrt

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sqlfim.errors import LimitError
from sqlfim.ingest.vocabulary import Vocabulary
from sqlfim.mining.miner import Mined, mine
from sqlfim.mining.search import NEVER, Scope
from sqlfim.mining.selection import Selection
from sqlfim.packing import flat
from sqlfim.parameters import Question
from sqlfim.remote.counting import CountingJob
from sqlfim.remote.table import RemoteTable, changed_while_read
from sqlfim.sampling.verify import verify
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import Sql, compose, step
from sqlfim.store.store import Store

#: An exact run's sample is sized for this count at the threshold, within these limits.
SAMPLE_COUNT, LEAST_SAMPLE, LARGEST_SAMPLE = 400, 100_000, 2_000_000
#: The standard deviations by which that sample is mined below the threshold.
MARGIN = 4

_DRAWN = pa.schema({"position": pa.int64(), "head": pa.uint64(), "tail": pa.list_(pa.int32())})


class LinkedSelection(Selection):
    """The baskets of one snapshot of a remote table, whose census gave `dataset` and `items`."""

    def __init__(
        self,
        store: Store,
        dataset: Dataset,
        question: Question,
        table: RemoteTable,
        items: pa.Table,
    ) -> None:
        super().__init__(store, dataset, question)
        self.table, self.items = table, items
        self.labels: list[str] = items["label"].to_pylist()

    def close(self) -> None:
        super().close()
        self.table.close()

    def draw(self, rate: float, seed: int) -> Sql:
        vocabulary = Vocabulary(self.labels)
        packed = [_DRAWN.empty_table()]
        for chunk in self.table.draw(min(rate, 1), seed):
            baskets = vocabulary.pack(chunk["items"])
            packed.append(pa.table([chunk["position"], *baskets.columns], schema=_DRAWN))
        if len(vocabulary.labels) > len(self.labels):
            raise changed_while_read()
        return compose("$sample", sample=pa.concat_tables(packed))

    @contextmanager
    def rooted(self) -> Iterator[Sql]:
        yield step("remote/one_root", rows=self.draw(1, 0))

    def count(self, family: pa.ChunkedArray, border_from: int) -> pa.Table:
        """As on local baskets, except that a border itemset's count may be too low."""
        share = None if border_from == NEVER else border_from / 2 / self.baskets
        counted = self._count_there(family, share)
        border = counted.filter(pc.field("member").is_null())
        # These may be frequent, or merely bunched in a few parts: only their full counts can tell.
        suspects = border.filter(pc.field("excess") >= 0.999 * border_from / 2)
        if len(suspects) and pc.max(suspects["count"]).as_py() < border_from:
            border = self._recount(family, suspects["codes"])
        members = counted.filter(pc.field("member").is_valid())
        found = pa.concat_tables([members, border.filter(pc.field("count") >= border_from)])
        root = np.zeros(len(found), np.int32)
        return found.select(["codes", "count", "member"]).add_column(0, "root", [root])

    def _count_there(self, family: pa.ChunkedArray, share: float | None) -> pa.Table:
        counted = self.table.count(
            CountingJob(self.labels, family.combine_chunks(), self.scope, share)
        )
        if (flat(counted["codes"])[1] >= len(self.labels)).any():  # an item that the census lacks
            raise changed_while_read()
        return counted

    def _recount(self, family: pa.ChunkedArray, suspects: pa.ChunkedArray) -> pa.Table:
        both = pa.chunked_array(family.cast(suspects.type).chunks + suspects.chunks)
        counted = self._count_there(both, None).filter(pc.field("member") >= len(family))
        return counted.set_column(1, "member", pa.nulls(len(counted), pa.int32()))

    def _mine(self, min_counts: list[int], scope: Scope) -> Mined:
        """Toivonen's algorithm: a sample proposes, and the table's own counts decide."""
        (least,) = min_counts
        wanted = max(SAMPLE_COUNT * self.baskets / least, LEAST_SAMPLE)
        size = 4 * LEAST_SAMPLE if scope.top_k else min(wanted, LARGEST_SAMPLE)
        self.store.report("Drawing a sample")
        if size >= self.baskets:
            with self.rooted() as baskets:
                return mine(self.store, baskets, self.baskets, least, scope)

        drawn = self.draw(size / self.baskets, 0)
        sample = step("remote/one_root", rows=drawn)
        n = self.store.value(step("store/count", rows=drawn))
        scope = replace(scope, condensed=False)
        plain = replace(self.question, min_support=None, top_k=None, only=None, min_count=least)
        plain = replace(plain, max_size=scope.max_size)
        if k := scope.top_k:
            guess = mine(self.store, sample, n, 1, replace(scope, top_k=2 * k)).complete()["codes"]
            # Any k itemsets show a count that the best k reach.
            least = _kth(self.asking(plain).count(guess, NEVER), scope)
        else:
            guess = self._candidates(sample, n, n * least / self.baskets, scope)
        found = verify(self.asking(replace(plain, min_count=least)), guess).itemsets
        found = found.filter(pc.field("count") >= _kth(found, scope)) if k else found
        return Mined(found, np.array([False]), scope.max_itemsets)

    def _candidates(self, sample: Sql, n: int, expected: float, scope: Scope) -> pa.ChunkedArray:
        """The sample's itemsets from below the `expected` count, or from higher up if too many."""
        margin = MARGIN * sqrt(expected * max(1 - expected / max(n, 1), 0))
        for least in (expected - margin, expected, expected + margin + MARGIN):
            mined = mine(self.store, sample, n, max(floor(least), 2), scope)
            if not mined.skipped.any():
                return mined.itemsets["codes"]
        raise LimitError(
            f"There are more than {mined.limit:,} itemsets, and a linked table counts them all, "
            "even with --only. Use a higher --min-support, --max-size or --top-k; raise "
            "--max-itemsets; or load the table."
        )


def _kth(itemsets: pa.Table, scope: Scope) -> int:
    """The k-th highest count among the itemsets that top-k ranks, or 1 if there are fewer."""
    ranked = itemsets.filter(pc.list_value_length(pc.field("codes")) >= scope.min_size)
    counts, k = np.sort(ranked["count"].to_numpy()), scope.top_k or 1
    return int(counts[-k]) if len(counts) >= k else 1
