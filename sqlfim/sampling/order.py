"""A uniformly random order of a selection's baskets, drawn only as far as it is read."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any

import pyarrow as pa

from sqlfim.mining.selection import Answer, Selection
from sqlfim.mining.values import values
from sqlfim.store.pool import derived_seed
from sqlfim.store.steps import Sql, compose, joined, step

#: How much larger each draw from the dataset is than the one before.
GROWTH = 4
#: A read of the pool aims past what is wanted, by this factor and this many baskets, so that chance
#: seldom leaves it short.
POOL_MARGIN, POOL_EXTRA = 1.01, 1000
#: Derived seeds are below this.
_SEED_RANGE = 2**63
_NO_POSITIONS = Sql("SELECT NULL::BIGINT AS position WHERE false")


class Order:
    """The dataset's pool, from a ticket that the seed picks; then Bernoulli draws of the rest.

    Each read of the pool and each draw adds a layer to the order. The order depends on the seed and
    on `expected`, never on how it is read. So samplets are the same whether mined singly, together
    or after a resume, and each look extends the one before.
    """

    def __init__(
        self,
        selection: Selection,
        seed: int | None,
        expected: int,
        last: int | None,
        scratch: ExitStack,
    ) -> None:
        self.selection, self.seed, self.scratch = selection, seed, scratch
        cut = compose("list_filter(tail, lambda code: code <= $last)", last=last)
        self._tail = Sql("tail") if last is None else cut
        self.store = selection.store
        self.layers: list[Sql] = []
        self.drawn = self.wanted = 0
        #: About how many of the selected baskets are in the pool.
        self.pooled = selection.dataset.pool_rate * selection.baskets
        self._coming = chain(self._pool_reads(), self._draws(expected))

    def baskets(self, start: int, stop: int, per_root: int | None = None) -> Sql:
        """Those from `start` up to `stop`, as (root, head, tail): one root, or one `per_root`."""
        self.wanted = stop
        while self.drawn < stop:
            self.store.report("Drawing a sample")
            layer = next(self._coming, None)
            if layer is None:  # a linked table has lost rows since its baskets were counted
                raise SamplingFutileError(f"there are only {self.drawn:,} baskets to draw")
            table = self.scratch.enter_context(self.store.scratch(layer))
            self.layers.append(step("sampling/layer", table=table, first=self.drawn))
            self.drawn += self.store.value(step("store/count", rows=table))
        return step(
            "sampling/stretch",
            layers=joined(" UNION ALL ", self.layers),
            start=start,
            stop=stop,
            per_root=per_root or stop,
        )

    def answer(self, itemsets: pa.Table, size: int, **facts: Any) -> Answer:
        """Itemsets that were counted in the first `size` baskets, with their values there."""
        if self.selection.has_values:
            worth = values(self.store, self.baskets(0, size), itemsets)
            itemsets = itemsets.append_column("value", [worth])
        return Answer(itemsets, size, facts=facts)

    def _pool_reads(self) -> Iterator[Sql]:
        """Ranges of tickets: from the seed's first ticket up to 1, and then round from 0."""
        if not self.pooled:
            return
        first = derived_seed("first ticket", self.seed) / _SEED_RANGE
        for low, end in ((first, 1.0), (0.0, first)):
            while low < end:
                lacking = POOL_MARGIN * (self.wanted - self.drawn) + POOL_EXTRA
                high = min(end, low + lacking / self.pooled)
                rows = self.selection.pooled(low, high)
                yield step(
                    "sampling/by_ticket",
                    rows=rows,
                    tail=self._tail,
                    sorted=self._sorting_needed(rows),
                )
                low = high

    def _sorting_needed(self, rows: Sql) -> Sql:
        """The clause that sorts pooled rows by ticket, unless a quick scan finds them in order."""
        # Only a plain scan is sure to give its rows in their stored order each time.
        is_plain = not (self.selection.choice or self.selection.levels)
        in_order = is_plain and self.store.value(step("sampling/in_ticket_order", rows=rows))
        return Sql("" if in_order else "ORDER BY ticket")

    def _draws(self, expected: int) -> Iterator[Sql]:
        """Ever larger draws from all of the baskets, the last of which takes every one."""
        rate = max(expected, self.pooled) / self.selection.baskets
        while True:
            earlier = joined(" UNION ALL ", self.layers or [_NO_POSITIONS])
            seed = derived_seed("draw", self.seed, rate)
            rows = self.selection.draw(rate, seed)
            yield step(
                "sampling/shuffle_new", rows=rows, earlier=earlier, seed=seed, tail=self._tail
            )
            if rate >= 1:
                return
            rate *= GROWTH


@contextmanager
def random_order(
    selection: Selection, seed: int | None, expected: int, last: int | None = None
) -> Iterator[Order]:
    """An order for the block, of which about `expected` baskets will be read.

    Items whose codes are past `last` may be left out.
    """
    with ExitStack() as scratch:
        # A basket's values go by the places of its items, so with values none is left out.
        yield Order(selection, seed, expected, None if selection.has_values else last, scratch)


class SamplingFutileError(Exception):
    """A sample cannot serve, for the reason given, so the run is to be exact."""


def require_fewer(sample_size: int, selection: Selection) -> None:
    if sample_size >= selection.baskets:
        raise SamplingFutileError(
            f"the sample would reach {sample_size:,} baskets, and there are {selection.baskets:,}"
        )
