"""Small inputs that other miners get wrong."""

import numpy as np
import pyarrow as pa
import pytest
from oracle import brute_force, counts

import sqlfim


def baskets(**times):
    return [list(items) for items, many in times.items() for _ in range(many)]


@pytest.mark.parametrize(
    ("given", "support", "expected"),
    [
        (baskets(ab=7, a=20, b=20, c=53), 0.07, {"a": 27, "b": 27, "ab": 7, "c": 53}),
        (baskets(ab=7, a=20, b=20, c=53), "7%", {"a": 27, "b": 27, "ab": 7, "c": 53}),
        (baskets(ab=7, c=18), 0.28, {"a": 7, "b": 7, "ab": 7, "c": 18}),
        (baskets(ab=7, c=18), np.float32(0.28), {"a": 7, "b": 7, "ab": 7, "c": 18}),
        (baskets(ab=1, ac=1, abc=1, a=1), 0.5, {"a": 4, "b": 2, "c": 2, "ab": 2, "ac": 2}),
        (baskets(a=1, b=1), 0.5, {"a": 1, "b": 1}),
        (baskets(pqq=1, pq=1, p=1), "2/3", {"p": 3, "q": 2, "pq": 2}),
        ([*baskets(ab=2), [], []], 0.5, {"a": 2, "b": 2, "ab": 2}),
        ([*baskets(ab=2), [], []], 0.51, {}),
        (baskets(ab=2, a=1), 1, {"a": 3}),
    ],
)
def test_thresholds_are_exact_and_inclusive(db, given, support, expected):
    db.load(given, name="case")
    found = db.mine(min_support=support).itemsets()
    assert counts(found) == {tuple(items): n for items, n in expected.items()}
    rows = found.select("count, support, support_low, support_high").fetchall()
    assert all(set(supports) == {n / len(given)} for n, *supports in rows)


@pytest.mark.parametrize(
    ("support", "message"),
    [
        (0, "above 0 and at most 1"),
        (1.5, "above 0 and at most 1"),
        ("-1%", "above 0 and at most 1"),
        (5, "5% or --min-count 5"),
        ("nan", "such as 0.01 or 1%"),
        ("1e999999999", "such as 0.01 or 1%"),
        ("1e-999999999", "above 0 and at most 1"),
        ("often", "such as 0.01 or 1%"),
    ],
)
def test_a_support_out_of_range_is_refused(db, support, message):
    with pytest.raises(sqlfim.ParameterError, match=message):
        db.mine(min_support=support)


def test_nothing_frequent_names_the_highest_support(db):
    db.load(baskets(a=2, b=1, c=1), name="case")
    run = db.mine(min_support=0.9)
    assert run.itemsets().fetchall() == []
    assert {"items", "count", "support"} <= set(run.itemsets().columns)
    assert "the highest support is 50%" in run.summary()
    db.load(baskets(ab=1, a=3), name="case", replace=True)
    singles = db.mine(min_support=0.5, min_size=2)
    assert "2 or more items is frequent: the highest support is 25%" in singles.summary()
    assert "No basket holds any such itemset" in db.mine(top_k=3, min_size=9).summary()


def test_no_hidden_cap_on_size(db):
    given = [[f"i{item}" for item in range(15)]] * 20
    db.load(given, name="case")
    assert counts(db.mine(min_support=0.5).itemsets()) == dict.fromkeys(
        brute_force(given[:1], 1), 20
    )


@pytest.mark.parametrize("others", [[], [["i0"], ["i1", "i2"]]])
def test_too_many_itemsets_are_refused_with_the_ways_out(db, others):
    db.load([[f"i{item}" for item in range(28)], *others], name="case")
    with pytest.raises(sqlfim.LimitError, match=r"--min-support, --max-size, --only.*--top-k"):
        db.mine(min_count=1)
    assert db.sql("SELECT status FROM sqlfim.runs").fetchall() == [("failed",)]
    assert len(db.mine(min_count=1, max_size=2).itemsets()) == 28 + 28 * 27 // 2
    assert db.mine(min_count=1, only="maximal").itemsets().select("size").fetchall() == [(28,)]


def test_the_limit_is_exact_and_raisable(db):
    db.load(baskets(abc=1, ab=1, d=1), name="case")
    assert len(db.mine(min_count=1, max_itemsets=8).itemsets()) == 8
    with pytest.raises(sqlfim.LimitError):
        db.mine(min_count=1, max_itemsets=7)


def test_a_huge_catalogue_needs_no_dense_table(path):
    """A table of all pairs of these products would take 490 GB."""
    products = np.arange(350_000)
    pairs = np.tile(np.column_stack([products, (products + 1) % len(products)]), (2, 1))
    lists = pa.ListArray.from_arrays(np.arange(0, pairs.size + 1, 2, np.int32), pairs.ravel())
    with sqlfim.connect(path, memory_limit="500MB") as db:
        db.load(pa.table({"items": lists}), name="ring", layout="list", item="items")
        found = db.mine(min_count=2).itemsets().aggregate("size, count, count(*)").order("size")
        assert found.fetchall() == [(1, 4, 350_000), (2, 2, 350_000)]
