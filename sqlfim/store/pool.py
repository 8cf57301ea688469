"""Keeps a uniform sample of each large dataset, so that sampled runs need not scan it."""

import hashlib
from dataclasses import dataclass

from sqlfim.store.basket_tables import baskets_table, pool_table
from sqlfim.store.steps import Sql, compose, number, step
from sqlfim.store.store import Store

POOL_SIZE = 6_000_000
#: Up to this size a scan costs no more than reading the pool, and loads are spared making one.
POOL_FROM = 20_000_000
#: A pool is thinned when it has grown to this many times its size, and is drawn again when it has
#: shrunk as much. So small appends and removals never rewrite it.
LEEWAY = 2


@dataclass(frozen=True)
class Pool:
    """A dataset's pool. Every basket, old or new, has the chance `rate` to be in it."""

    dataset_id: int
    #: The dataset's version. It never repeats, so no two draws share a seed.
    version: int
    #: 0 where there is no pool.
    rate: float

    def after_append(self, store: Store, added: range, baskets: int) -> float:
        """Take in the `added` positions, which make `baskets` in all, and give the new rate."""
        rate = self.rate
        if not rate:
            return self._drawn_afresh(store, added.stop, baskets)
        if rate * baskets > LEEWAY * POOL_SIZE:
            rate = POOL_SIZE / baskets
            thinned = bernoulli(1 - rate / self.rate, "thin", self.dataset_id, self.version)
            store.run(step("store/thin_pool", pool=pool_table(self.dataset_id), sample=thinned))
        self._fill(store, added, rate)
        return rate

    def after_removal(self, store: Store, end: int, baskets: int) -> float:
        """The new rate, once only `baskets` are left, all at positions before `end`.

        What is left of a Bernoulli sample is one of the remaining baskets, at the same rate.
        """
        if not self.rate or self.rate * baskets >= POOL_SIZE / LEEWAY:
            return self.rate
        store.run(compose("DROP TABLE $pool", pool=pool_table(self.dataset_id)))
        return self._drawn_afresh(store, end, baskets)

    def _drawn_afresh(self, store: Store, end: int, baskets: int) -> float:
        if baskets <= POOL_FROM:
            return 0.0
        store.run(step("store/create_pool", **self._tables))
        self._fill(store, range(end), POOL_SIZE / baskets)
        return POOL_SIZE / baskets

    def _fill(self, store: Store, positions: range, rate: float) -> None:
        store.report("Drawing the sampling pool")
        store.run(
            step(
                "store/fill_pool",
                **self._tables,
                first=positions.start,
                end=positions.stop,
                sample=bernoulli(rate, "fill", self.dataset_id, self.version),
                seed=derived_seed("ticket", self.dataset_id, self.version),
            )
        )

    @property
    def _tables(self) -> dict[str, Sql]:
        return {"pool": pool_table(self.dataset_id), "baskets": baskets_table(self.dataset_id)}


def bernoulli(rate: float, *purpose: object) -> Sql:
    """What follows TABLESAMPLE to keep each row with chance `rate`, repeatably for a purpose."""
    percent, seed = number(100.0 * min(rate, 1)), number(derived_seed(*purpose))
    return Sql(f"BERNOULLI ({percent.text} PERCENT) REPEATABLE ({seed.text})")


def derived_seed(*purpose: object) -> int:
    """A seed that is unrelated to that of any other purpose."""
    return int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:8]) >> 1
