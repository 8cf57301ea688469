import random
from math import ceil

import pyarrow as pa
import pytest
from oracle import brute_force, counts, random_baskets

import sqlfim
from sqlfim.mining import selection

REGIONS = ["north", "south", "it's; east", None]


@pytest.fixture(params=range(6))
def shop(db, request):
    """Baskets with a region and an amount. In odd cases, the items that matter are in the tail."""
    rng = random.Random(request.param)
    baskets = random_baskets(rng, 120)
    if request.param % 2:
        baskets += [[f"filler{item}"] for item in range(66) for _ in range(70)]
    regions = [rng.choice(REGIONS) for _ in baskets]
    amounts = [rng.randint(1, 20) for _ in baskets]
    table = pa.table({"items": baskets, "region": regions, "head": amounts})
    db.load(table, name="shop", layout="list", item="items", keep=["region", "head"])
    return rng, baskets, regions, amounts


def top(found, k):
    least = sorted(found.values(), reverse=True)[:k][-1] if found else 0
    return {items: n for items, n in found.items() if n >= least}


def test_constraints_equal_filtering(db, shop):
    rng, baskets, _, amounts = shop
    for included in range(3):
        *include, exclude = rng.sample([f"i{item}" for item in range(6)], included + 1)
        max_size = rng.choice([None, 2, 3])
        options = {"include": include, "exclude": exclude, "max_size": max_size}
        passing = [basket for basket, amount in zip(baskets, amounts, strict=True) if amount > 3]
        wanted = {
            items: n
            for items, n in brute_force(passing, 1, max_size).items()
            if set(include) <= set(items) and exclude not in items
        }
        run = db.mine(min_count=2, where="head > 3", **options)
        assert run.baskets == len(passing)
        assert counts(run.itemsets()) == {items: n for items, n in wanted.items() if n >= 2}
        k = rng.choice([1, 5, 90])
        assert counts(db.mine(top_k=k, where="head > 3", **options).itemsets()) == top(wanted, k)


def test_segments_are_mined_against_their_own_totals(db, shop):
    _, baskets, regions, _ = shop
    by_support = db.mine(min_support="0.3%", by="Region", min_baskets=1)
    by_rank = db.mine(top_k=9, by="region")
    for region in REGIONS:
        own = [basket for basket, at in zip(baskets, regions, strict=True) if at == region]
        condition = "segment IS NULL" if region is None else f"segment = $${region}$$"
        found = by_support.itemsets().filter(condition)
        assert counts(found) == brute_force(own, max(2, ceil(3 * len(own) / 1000)))
        assert all(s == n / len(own) for s, n in found.select("support, count").fetchall())
        assert counts(by_rank.itemsets().filter(condition)) == top(brute_force(own, 2), 9)


def test_a_segment_past_the_limit_is_skipped(db):
    long = [f"i{item}" for item in range(30)]
    table = pa.table({"items": [long, long, ["a", "b"], ["a", "b"]], "shop": ["x", "x", "y", "y"]})
    db.load(table, name="shops", layout="list", item="items", keep="shop")
    run = db.mine(min_support=1, by="shop")
    assert run.segments().fetchall() == [("x", 2, 0, True), ("y", 2, 3, False)]
    assert "Skipped 1 of the segments ('x')" in run.summary()


@pytest.mark.parametrize(
    "options", [{}, {"by": "region"}, {"method": "certified"}, {"only": "closed"}]
)
def test_a_condition_that_no_basket_passes_is_refused(db, options):
    table = pa.table({"items": [["a"]], "region": ["north"]})
    db.load(table, name="shop", layout="list", item="items", keep="region")
    earlier = db.mine(min_support=0.5)
    with pytest.raises(sqlfim.ParameterError, match=r"No basket passes.*nearest value.*'north'"):
        db.mine(min_support=0.5, where="region = 'North'", **options)
    assert (db.run().id, len(db.info()["runs"])) == (earlier.id, 1)


def test_top_k_is_not_refused_for_itemsets_that_it_would_drop(db):
    db.load([["a", "b", "c", "d", "e", "f", "g"]] * 2 + [[f"i{n}" for n in range(40)]], name="x")
    assert len(db.mine(top_k=100).itemsets()) == 127


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"include": "mlik"}, "Did you mean 'milk'"),
        ({"exclude": "BREAD"}, "Did you mean 'bread'"),
        ({"by": "country"}, "--by failed.*country"),
        ({"where": "country = 1"}, "--where failed"),
        ({"where": "true); DROP TABLE sqlfim_store.baskets; --"}, "one SQL condition"),
        ({"include": "milk", "exclude": "milk"}, "both included and excluded"),
        ({"by": "x", "epsilon": 0.1}, "--by needs an exact run"),
        ({"only": "closed", "method": "vista"}, "--only needs an exact run"),
    ],
)
def test_refusals_leave_no_run(db, options, message):
    db.load([["milk", "bread"]], name="shop")
    with pytest.raises(sqlfim.SqlfimError, match=message):
        db.mine(min_count=1, **options)
    assert len(db.info()["runs"]) == 0


@pytest.mark.parametrize("options", [{}, {"min_size": 2}, {"min_size": 3, "exclude": "i0"}])
def test_top_k_is_right_when_it_tries_the_best_sellers_first(mined, monkeypatch, options):
    monkeypatch.setattr(selection, "FIRST_TOP_ITEMS", 2)
    monkeypatch.setattr(selection, "MORE_TOP_ITEMS", 3)
    baskets = random_baskets(random.Random(1), 300, items=80)
    allowed = {
        items: n
        for items, n in brute_force(baskets, 1).items()
        if options.get("exclude") not in items
    }
    large = {items: n for items, n in allowed.items() if len(items) >= options.get("min_size", 1)}
    least = min(top(large, 12).values())
    found = counts(mined(baskets, top_k=12, **options).itemsets())
    assert found == {items: n for items, n in allowed.items() if n >= least}
