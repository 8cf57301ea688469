import random
from collections import Counter

import pytest
from oracle import brute_force, random_baskets, shared

import sqlfim

BASKETS = random_baskets(random.Random(3), 20_000, longest=5)
TRUTH = {items: n / len(BASKETS) for items, n in brute_force(BASKETS, 1).items()}
FREQUENT = {items for items, support in TRUTH.items() if support >= 0.02}
ALLOWED = {items for items, support in TRUTH.items() if support >= 0.016}


@pytest.fixture
def shop(db):
    db.load(BASKETS, name="shop")
    return db


def errors(found):
    return len(FREQUENT - found), len(found & ALLOWED - FREQUENT), len(found - ALLOWED)


def test_evaluate_counts_each_kind_of_error(shop):
    run = shop.mine(min_support=0.02, method="relaxed", epsilon=0.2, sample_size=300, seed=1)
    found = {tuple(items): s for items, s in run.itemsets().select("items, support").fetchall()}
    off = [abs(support / TRUTH[items] - 1) for items, support in found.items() if items in ALLOWED]
    assert min(errors(set(found))) > 0
    expected = (len(FREQUENT), *errors(set(found)), sum(off) / len(off), max(off), False)
    assert shop.evaluate().fetchall() == [pytest.approx(expected)]
    assert shop.evaluate(run, against=shop.mine(min_support=0.01).id).fetchall() == [
        pytest.approx(expected)
    ]
    with pytest.raises(sqlfim.ParameterError, match=r"0\.016 or less"):
        shop.evaluate(run, against=shop.mine(min_support=0.02).id)


def test_evaluate_follows_vista_through_its_iterations(shop):
    run = shop.mine(min_support=0.02, method="vista", epsilon=0.2, seed=1, samplets=5000)
    assert run.method == "vista"
    ballots = shop.sql(
        "SELECT iteration, list(items) FROM sqlfim_store.ballots "
        "JOIN sqlfim_store.candidates USING (candidate) GROUP BY 1 ORDER BY 1"
    ).fetchall()
    votes, expected = Counter(), []
    for iteration, itemsets in ballots:
        votes.update(map(tuple, itemsets))
        expected.append(errors({items for items, n in votes.items() if n > iteration / 2}))
    assert [row[3:] for row in shop.evaluate(iterations=True).fetchall()] == expected


def test_the_oracle_brackets_the_smallest_passing_size(shop):
    tried = shop.oracle(min_support=0.05, epsilon=0.3, trials=2)
    sizes = tried.select("sample_size, epsilon_close").fetchall()
    passing = min(size for size, close in sizes if close)
    assert passing <= 1.1 * max(size for size, close in sizes if not close) + 1
    options = {"min_support": 0.05, "epsilon": 0.3, "method": "relaxed", "sample_size": passing}
    for seed in (0, 1):
        assert shop.evaluate(shop.mine(seed=seed, **options)).fetchall()[0][-1]


def test_bounds_on_connect(db):
    db.load(shared("fimi/connect.dat.gz"))
    rows = db.bounds(min_support=0.9, epsilon=0.01).select("bound, sample_size").fetchall()
    assert dict(rows[:3]) == pytest.approx(
        {"LT": 14.63e6, "MFI": 2.075e6, "MFI, balanced": 1.73e6}, rel=0.005
    )
    assert 20_000 < rows[3][1] < 126_000


def test_profile_counts_itemsets_and_finds_a_cliff(db):
    given = [list("abcdefghij")] * 23 + [["x", "y"]] * 50 + [["x"]] * 27
    db.load(given, name="cliff")
    rows = (
        db.profile(min_support=0.1, epsilon=0.05).select("min_support, itemsets, hard").fetchall()
    )
    assert [support for support, _, hard in rows if hard] == [0.24]
    for support, itemsets, _ in rows:
        assert itemsets == len(brute_force(given, round(support * 100)))
