"""Keeps a uniform sample of each large dataset, so that sampled runs need not scan it."""

import hashlib

from sqlfim.store.steps import Sql, number, step
from sqlfim.store.store import Store

POOL_SIZE = 6_000_000
#: Up to this size a scan costs no more than reading the pool, and loads are spared making one.
POOL_FROM = 20_000_000


def refill_pool(store: Store, dataset_id: int, before: int, after: int, rate: float) -> float:
    """Extend the pool over the baskets from `before` to `after`, and give its new rate.

    Old and new baskets are always pooled at one rate. It falls only when the pool has doubled, so
    small appends never rewrite the pool.
    """
    if after <= POOL_FROM or after == before:
        return rate
    store.report("Drawing the sampling pool")
    pooled = before if rate else 0
    new_rate = rate if 0 < rate * after <= 2 * POOL_SIZE else POOL_SIZE / after
    if new_rate < rate:
        thinned = bernoulli(1 - new_rate / rate, "thin", dataset_id, after)
        store.run(step("store/thin_pool", dataset_id=dataset_id, sample=thinned))
    store.run(
        step(
            "store/fill_pool",
            dataset_id=dataset_id,
            first=pooled,
            end=after,
            sample=bernoulli(new_rate, "fill", dataset_id, after),
            seed=derived_seed("ticket", dataset_id, after),
        )
    )
    return new_rate


def bernoulli(rate: float, *purpose: object) -> Sql:
    """What follows TABLESAMPLE to keep each row with chance `rate`, repeatably for a purpose."""
    percent, seed = number(100.0 * min(rate, 1)), number(derived_seed(*purpose))
    return Sql(f"BERNOULLI ({percent.text} PERCENT) REPEATABLE ({seed.text})")


def derived_seed(*purpose: object) -> int:
    """A seed that is unrelated to that of any other purpose."""
    return int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:8]) >> 1
