import json
import random
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from oracle import brute_force, random_baskets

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
        own = [row[1:] for row in rows if row[0] == number]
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
        assert many.select("basket, item").fetchall() == [(1, "Jam"), (2, "Milk")]


@pytest.mark.parametrize("seed", range(4))
def test_a_limit_gives_the_head_of_the_whole_ranking(mined, seed):
    """A limit lets the search pass over most rules, which must lose none of the best."""
    rng = random.Random(seed)
    baskets = random_baskets(rng, 300, items=30, longest=12)
    run = mined(baskets, min_count=2, max_size=2 + seed % 2)
    sort, limit = ["confidence", "lift"][seed // 2], rng.randint(1, 4)
    whole = run.recommend(baskets[:60], sort=sort).filter(f"rank <= {limit}").fetchall()
    assert run.recommend(baskets[:60], sort=sort, limit=limit).fetchall() == whole != []


def test_fill_tops_up_with_best_sellers_and_marks_them(mined):
    run = mined("ab ab c c c c d d d e", min_count=2)
    carts = [["a"], ["c"], ["e"], []]
    filled = run.recommend(carts, fill=True, limit=3)
    assert filled.select("basket, rank, item, antecedent, best_seller").fetchall() == [
        (1, 1, "b", ["a"], False),
        (1, 2, "c", [], True),
        (1, 3, "d", [], True),
        *[(2, rank, item, [], True) for rank, item in enumerate("dab", 1)],
        *[(cart, rank, item, [], True) for cart in (3, 4) for rank, item in enumerate("cda", 1)],
    ]
    assert filled.filter("item = 'c'").select("confidence, lift").distinct().fetchall() == [
        (0.4, 1)
    ]
    assert (
        filled.summary() == "No rule applies to 3 of 4 baskets, so only best sellers are offered."
    )
    assert "--fill" in run.recommend(carts).summary()
    assert len(mined([[n] for n in range(30)], min_count=1).recommend(0, fill=True)) == 10


def test_each_segment_is_filled_with_its_own_best_sellers(mined):
    table = pa.table({"items": [["a"], ["a"], ["b"], ["b"]], "shop": list("xxyy")})
    filled = mined(table, keep="shop", by="shop", min_count=2).recommend([], fill=True)
    assert sorted(filled.select("segment, item").fetchall()) == [("x", "a"), ("y", "b")]


@pytest.mark.parametrize("basket", [["milk", "egs"], [["milk", "egs"]]])
def test_an_unseen_item_is_passed_over_with_a_warning(mined, basket):
    run = mined([["milk", "eggs"]], min_count=1)
    with pytest.warns(sqlfim.DataWarning, match="Did you mean 'eggs'.*passed over"):
        assert run.recommend(basket).select("item").fetchall() == [("eggs",)]


@pytest.mark.parametrize(
    "ids",
    [["7", "9"], ["007", "x"], np.int16([7, 9]), [7.0, 9.0], [date(2024, 1, 2), date(2024, 1, 3)]],
)
def test_ids_keep_their_type(mined, ids):
    carts = pa.table({"cart": ids, "product": ["a", "b"]})
    found = mined("ab ab", min_count=2).recommend(baskets=carts, basket="cart", item="product")
    assert found.to_arrow_table()["basket"].equals(carts["cart"])


def test_numbers_are_cut_into_the_ranges_of_the_dataset(db):
    people = pa.table({"age": [20, 25, 60, 65], "drink": ["cola", "cola", "tea", "tea"]})
    db.load(people, layout="categorical", bin="age=40")
    offers = db.mine(min_count=2).recommend(pa.table({"age": [70, 30]}), layout="categorical")
    assert offers.select("item").fetchall() == [("drink=tea",), ("drink=cola",)]


def test_numpy_values_are_items_and_limits(mined):
    run = mined([[1, 2, 3]], min_count=1)
    assert len(run.recommend(np.int64(1), limit=np.int8(1))) == 1
    assert run.recommend(np.array([1, 2])).select("item").fetchall() == [("3",)]


def test_the_command_scores_one_basket_or_a_file(db, path, tmp_path, sqlfim_command):
    db.load([["milk", "eggs", "jam"], ["milk", "eggs"]], name="baskets")
    db.mine(min_count=1)
    db.close()
    done = sqlfim_command("recommend", path, "milk", "mlik", "--format", "jsonl", "--limit", 1)
    row = json.loads(done.stdout)
    assert (row["rank"], row["item"], row["antecedent"]) == (1, "eggs", ["milk"])
    assert "Did you mean 'milk'?" in done.stderr

    carts = tmp_path / "carts.csv"
    carts.write_text("cart,product\n7,milk\n8,eggs\n8,milk\n")
    reading = ["--baskets", carts, "--basket", "cart", "--item", "product"]
    done = sqlfim_command("recommend", path, *reading, "--limit", 1, "--format", "json")
    rows = [(row["basket"], row["item"]) for row in json.loads(done.stdout)]
    assert rows == [(7, "eggs"), (8, "jam")]
    for arguments in ([], ["milk", "--baskets", carts], ["milk", "--item", "product"]):
        with pytest.raises(sqlfim.ParameterError, match="--baskets"):
            sqlfim_command("recommend", path, *arguments)


@pytest.mark.parametrize("limit", [1, 9])
def test_a_row_is_offered_no_other_value_of_a_column_that_it_has(db, limit):
    rows = [{"age": age, "sex": "m", "pet": "cat"} for age in range(30, 50)]
    db.load([*rows, {"age": 70, "sex": "f", "pet": "dog"}], layout="categorical", bin="age=40,60")
    db.generate(name="scaled", scale="baskets", baskets=42)
    for dataset in ("baskets", "scaled"):
        run, row = db.mine(dataset, min_count=1), [{"age": 35, "sex": "f"}]
        offers = run.recommend(baskets=row, layout="categorical", fill=True, limit=limit)
        expected = [("pet=cat", ["age=(-inf, 40)"]), ("pet=dog", ["sex=f"])]
        assert offers.select("item, antecedent").fetchall() == expected[:limit]
