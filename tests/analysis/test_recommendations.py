import json
import random

import pandas as pd
import pyarrow as pa
import pytest
from oracle import brute_force, cli, random_baskets

import sqlfim


def best_confidences(family, basket):
    best = {}
    for items, count in family.items():
        missing = set(items) - set(basket)
        if len(missing) == 1 and len(items) > 1:
            (item,) = missing
            confidence = count / family[tuple(other for other in items if other != item)]
            best[item] = max(best.get(item, 0), confidence)
    return best


def test_an_item_comes_once_and_never_from_the_basket(mined):
    run = mined("abc abc ac bc a", min_count=2)
    found = run.recommend(["a", "b"]).select("rank, item, antecedent, confidence").fetchall()
    assert found == [(1, "c", ["b"], 1.0)]


@pytest.mark.parametrize("seed", range(4))
def test_recommendations_equal_brute_force(mined, seed):
    rng = random.Random(seed)
    baskets = random_baskets(rng, 400, items=[10, 100][seed % 2])
    run, family = mined(baskets, min_count=2), brute_force(baskets, 2)
    many = run.recommend([*baskets[:40], ["unheard of"]])
    rows = many.select("basket, rank, item, antecedent, confidence").fetchall()
    for number, basket in enumerate(baskets[:40], 1):
        own = [row[1:] for row in rows if row[0] == str(number)]
        assert {item: value for _, item, _, value in own} == best_confidences(family, basket)
        assert [rank for rank, *_ in own] == list(range(1, len(own) + 1))
        assert own == sorted(own, key=lambda row: -row[3])
        for _, item, antecedent, confidence in own:
            assert set(antecedent) <= set(basket)
            whole = tuple(sorted([*antecedent, item]))
            assert confidence == family[whole] / family[tuple(antecedent)]
        if number <= 3:
            alone = run.recommend(basket).select("rank, item, antecedent, confidence")
            assert alone.fetchall() == own


def test_a_table_of_baskets_keeps_its_ids_and_has_a_limit_each(mined):
    run = mined("abc abc ab ab bc", min_count=2)
    carts = pd.DataFrame({"cart": ["x", "y", "y"], "product": ["a", " b", "a"]})
    found = run.recommend(carts, basket="cart", item="product", limit=1)
    assert found.select("basket, item").fetchall() == [("x", "b"), ("y", "c")]


def test_lift_can_rank_and_filter(mined):
    run = mined("am am amr ar m m m m m m", min_count=2)
    assert run.recommend("a").select("item").fetchall() == [("m",), ("r",)]
    assert run.recommend("a", sort="lift").select("item").fetchall() == [("r",), ("m",)]
    assert run.recommend("a", min_lift=1).select("item").fetchall() == [("r",)]
    assert run.recommend("a", min_confidence=0.6).select("item").fetchall() == [("m",)]


def test_each_segment_has_its_own_ranking(mined):
    table = pa.table({"items": [["a", "b"]] * 2 + [["a", "c"]] * 2, "shop": list("xxyy")})
    run = mined(table, keep="shop", by="shop", min_count=2)
    found = run.recommend("a").select("segment, rank, item").fetchall()
    assert sorted(found) == [("x", 1, "b"), ("y", 1, "c")]
    assert run.recommend("a", segment="y").select("item").fetchall() == [("c",)]


def test_baskets_are_folded_as_the_data_was(db):
    baskets = [["Tea", "Milk"], ["Tea", "Milk", "Jam"], ["Tea", "Milk", "Jam"]]
    db.load(baskets, name="baskets", fold_case=True)
    stream = db.stream("live", min_support=0.5, window=10, fold_case=True)
    stream.push(baskets)
    for result in (db.mine(min_count=2), stream):
        assert result.recommend(["TEA", "milk"]).select("item").fetchall() == [("Jam",)]
        many = result.recommend([["tea", "MILK", "rum"], ["JAM", "Tea"]])
        assert many.select("basket, item").fetchall() == [("1", "Jam"), ("2", "Milk")]


def test_the_command_recommends_and_corrects(path):
    with sqlfim.connect(path) as db:
        db.load([["milk", "eggs"]], name="baskets")
        db.mine(min_count=1)
    row = json.loads(cli("recommend", path, "milk", "--format", "jsonl").stdout)
    assert (row["rank"], row["item"], row["antecedent"]) == (1, "eggs", ["milk"])
    refused = cli("recommend", path, "mlik")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "Did you mean 'milk'?" in refused.stderr
