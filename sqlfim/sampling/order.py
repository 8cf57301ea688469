"""A uniformly random order of a selection's baskets, drawn only as far as it is read."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from sqlfim.mining.selection import Selection
from sqlfim.store.pool import derived_seed
from sqlfim.store.steps import Sql, joined, step

#: How much larger each draw from the dataset is than the one before.
GROWTH = 4
LAST_CODE = 2**31 - 1


class Order:
    """The dataset's pool, from a ticket that the seed picks; then Bernoulli draws of the rest.

    The order depends on the seed and on `expected`, never on how it is read. So samplets are the
    same whether mined singly, together or after a resume, and each look extends the one before.
    """

    def __init__(
        self, selection: Selection, seed: int | None, expected: int, last: int, scratch: ExitStack
    ) -> None:
        self.selection, self.seed, self.scratch = selection, seed, scratch
        self.store = selection.store
        self.layers: list[Sql] = []
        self.drawn = self.wanted = 0
        self._coming = self._draws(expected, last)

    def baskets(self, start: int, stop: int, per_root: int | None = None) -> Sql:
        """Those from `start` up to `stop`, as (root, head, tail): one root, or one `per_root`."""
        self.wanted = stop
        while self.drawn < stop:
            self.store.report("Drawing a sample")
            table = self.scratch.enter_context(self.store.scratch(next(self._coming)))
            self.layers.append(step("sampling/layer", table=table, first=self.drawn))
            self.drawn += self.store.value(step("store/count", rows=table))
        return step(
            "sampling/stretch",
            layers=joined(" UNION ALL ", self.layers),
            start=start,
            stop=stop,
            per_root=per_root or stop,
        )

    def _draws(self, expected: int, last: int) -> Iterator[Sql]:
        selection, dataset = self.selection, self.selection.dataset
        if pooled := dataset.pool_rate * selection.baskets:
            first = derived_seed("first ticket", self.seed) / 2**63
            for low, end in ((first, 1.0), (0.0, first)):
                while low < end:
                    high = min(end, low + (1.01 * (self.wanted - self.drawn) + 1000) / pooled)
                    tickets = step("sampling/pooled", id=dataset.dataset_id, low=low, high=high)
                    yield step("sampling/by_ticket", rows=selection.passing(tickets), last=last)
                    low = high
        rate = max(expected, pooled) / selection.baskets / GROWTH
        while rate < 1:
            rate *= GROWTH
            earlier = joined(" UNION ALL ", self.layers or [step("sampling/no_layer")])
            seed = derived_seed("draw", self.seed, rate)
            rows = selection.draw(rate, seed)
            yield step("sampling/shuffle_new", rows=rows, earlier=earlier, seed=seed, last=last)


@contextmanager
def random_order(
    selection: Selection, seed: int | None, expected: int, last: int = LAST_CODE
) -> Iterator[Order]:
    """An order for the block, of which about `expected` baskets will be read.

    Items whose codes are past `last` may be left out.
    """
    with ExitStack() as scratch:
        yield Order(selection, seed, expected, last, scratch)


class SamplingFutileError(Exception):
    """A sample cannot serve, for the reason given, so the run is to be exact."""


def require_fewer(sample_size: int, selection: Selection) -> None:
    if sample_size >= selection.baskets:
        raise SamplingFutileError(
            f"the sample would reach {sample_size:,} baskets, and there are {selection.baskets:,}"
        )
