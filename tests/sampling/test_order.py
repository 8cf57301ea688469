import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import chisquare

from sqlfim.mining.selection import Selection
from sqlfim.parameters import Question
from sqlfim.sampling.order import random_order
from sqlfim.store.datasets import Dataset
from sqlfim.store.steps import compose, step


def load_numbered(db, *sizes):
    """Appends of baskets that each hold one item, which is their number."""
    for first, size in zip(np.cumsum([0, *sizes]), sizes, strict=False):
        numbers = np.arange(first, first + size)
        table = pa.table({"id": numbers, "item": numbers})
        db.load(table, name="data", basket="id", item="item", append=first > 0)


def drawn(db, seed, *stretches):
    selection = Selection(db.store, Dataset.named(db.store, None), Question(min_count=1))
    labels = np.array(selection.items["label"].to_pylist(), int)
    query = "SELECT coalesce(tail[1], log2(head::DOUBLE + 0.1)::INT) FROM $rows ORDER BY root"
    with random_order(selection, seed, 2000) as order:
        rows = [db.store.rows(compose(query, rows=order.baskets(*at, 1))) for at in stretches]
    return labels[np.concatenate(rows).ravel()]


@pytest.mark.parametrize("sizes", [(15_000,), (60_000,), (15_000, 10_000, 3000, 32_000)])
def test_the_order_is_a_uniform_permutation(db, small_pool, sizes):
    load_numbered(db, *sizes)
    total = sum(sizes)
    everything = drawn(db, 1, (0, total))
    assert sorted(everything) == list(range(total))
    for start in (0, 8000, total - 4000):  # in the pool, across its end, and past it
        tenths = np.bincount(everything[start : start + 4000] * 10 // total, minlength=10)
        assert chisquare(tenths).pvalue > 0.001
    assert abs(np.corrcoef(everything[:-1], everything[1:])[0, 1]) < 0.03

    in_pieces = drawn(db, 1, (0, 10), (10, 3000), (3000, 13_000))
    assert list(in_pieces) == list(everything[:13_000])
    assert list(drawn(db, 1, (12_000, 13_000))) == list(everything[12_000:13_000])
    assert len(set(drawn(db, 2, (0, 500))) & set(everything[:500])) < 100


def test_a_pooled_dataset_is_not_scanned(db, small_pool, load):
    load(ab=30_000, c=30_000)
    steps = []
    db.store.trace = steps.append
    assert db.mine(min_support=0.3, epsilon=0.3, seed=1).method == "certified"
    assert any("sqlfim_store.pool_" in traced.sql for traced in steps)
    assert not any("sqlfim_store.baskets_" in traced.sql for traced in steps)


def test_the_pool_stays_small_as_the_dataset_grows(db, small_pool, load):
    load(a=30_000)
    for more in range(1, 6):
        load(a=50_000 + more, append=True)
        pooled = db.store.value(step("store/count", rows=Dataset.named(db.store, None).pool_rows))
        assert 9000 < pooled < 21_000
