import numpy as np
import pyarrow as pa
import pytest

from sqlfim.store import pool


@pytest.fixture
def small_pool(monkeypatch):
    """Pools for datasets that a test can afford."""
    monkeypatch.setattr(pool, "POOL_FROM", 20_000)
    monkeypatch.setattr(pool, "POOL_SIZE", 10_000)


@pytest.fixture
def load(db):
    """Load so many copies of each basket, in the order given: load(ab=3, c=2)."""

    def load_copies(append=False, **times):
        kinds = pa.array([list(items) for items in times])
        baskets = kinds.take(np.repeat(np.arange(len(times)), list(times.values())))
        table = pa.table({"items": baskets})
        db.load(table, name="data", layout="list", item="items", append=append, replace=not append)

    return load_copies
