import json
import math
import random
from collections import Counter
from fractions import Fraction

import pytest
from oracle import brute_force, random_baskets, shared
from scipy.stats import fisher_exact
from typer.testing import CliRunner

import sqlfim
from sqlfim.cli.main import app

A, B = "side = 'a'", "side = 'b'"


def load(db, **sides):
    """Baskets by the value of `side`, which is blank for `unknown`."""
    rows = [
        {"items": basket, "side": None if side == "unknown" else side}
        for side, baskets in sides.items()
        for basket in baskets
    ]
    db.load(rows, name="baskets", item="items", keep="side", replace=True)


def by_items(rows):
    found = {tuple(row["items"]): row for row in rows.to_arrow_table().to_pylist()}
    assert len(found) == len(rows), "an itemset is listed twice"
    return found


def frequent_in_either(a, b, support, max_size=None):
    """{itemset: (count in a, count in b)}"""
    in_a, in_b = (brute_force(baskets, 1, max_size) for baskets in (a, b))
    both = {items: (in_a.get(items, 0), in_b.get(items, 0)) for items in in_a | in_b}
    return {
        items: (count_a, count_b)
        for items, (count_a, count_b) in both.items()
        if count_a >= support * len(a) or count_b >= support * len(b)
    }


def independent(rng, baskets, **chances):
    chances = dict.fromkeys("uvwxyz", 0.5) | chances
    return [[item for item in chances if rng.random() < chances[item]] for _ in range(baskets)]


@pytest.mark.parametrize("seed", range(8))
def test_all_equals_brute_force(memory, seed):
    rng = random.Random(seed)
    a, b, other, unknown = (
        random_baskets(rng, rng.randint(1, 70), rng.choice([8, 150])) for _ in range(4)
    )
    load(memory, a=a, b=b, other=other, unknown=unknown)
    support, max_size = Fraction(rng.randint(1, 8), 50), rng.choice([None, 1, 2, 3])
    condition, b = rng.choice([(B, b), (None, b + other), ("side <> 'other'", a + b)])
    rows = by_items(memory.compare(A, condition, min_support=support, max_size=max_size, all=True))

    truth = frequent_in_either(a, b, support, max_size)
    assert {items: (row["count_a"], row["count_b"]) for items, row in rows.items()} == truth
    gaps = {items: Fraction(x, len(a)) - Fraction(y, len(b)) for items, (x, y) in truth.items()}
    assert list(rows) == sorted(truth, key=lambda items: (-abs(gaps[items]), len(items), items))
    for items, (x, y) in truth.items():
        row = rows[items]
        assert (row["support_a"], row["support_b"]) == (x / len(a), y / len(b))
        assert (row["difference"], row["share_a"]) == (float(gaps[items]), x / (x + y))
        assert row["ratio"] == (x * len(b) / (y * len(a)) if y else math.inf)


def test_the_p_value_is_twice_the_tail_of_fishers_test(memory):
    rng = random.Random(0)
    load(memory, a=independent(rng, 300, u=0.7, v=0.4, w=0.01), b=independent(rng, 200, w=0.05))
    for row in by_items(memory.compare(A, all=True, max_size=2)).values():
        cells = [[row["count_a"], 300 - row["count_a"]], [row["count_b"], 200 - row["count_b"]]]
        tail = fisher_exact(cells, "greater" if row["difference"] >= 0 else "less").pvalue
        assert row["p_value"] == pytest.approx(min(1, 2 * tail), rel=0.05, abs=0)


@pytest.mark.parametrize("seed", range(2))
def test_planted_differences_are_listed_without_the_items_that_ride_along(memory, seed):
    rng = random.Random(seed)
    a = independent(rng, 2000, tea=0.4, rum=0.05, only=0.05)
    b = independent(rng, 3000, tea=0.2, rum=0.2)
    # Gin and tonic are as common on both sides, but only in A do they go together.
    for basket in a:
        basket += ["gin", "tonic"] * (rng.random() < 0.2)
    for basket in b:
        basket += [item for item in ("gin", "tonic") if rng.random() < 0.2]
    load(memory, a=a, b=b)
    rows = memory.compare(A)
    planted = {("tea",), ("rum",), ("only",), ("gin", "tonic")}
    # Two differences in one direction add to each other, so they may be listed together too.
    assert set(by_items(rows)) - {("gin", "tea", "tonic")} == planted
    every = by_items(memory.compare(A, all=True))
    assert every["tea", "u"]["p_value"] < 0.05 / len(every)
    assert f"Of the {len(every):,} itemsets in at least 1% of either group" in rows.summary()

    def order(sort):
        return [items[0] for items in by_items(memory.compare(A, sort=sort)) if items in planted]

    assert order("share_a") == ["only", "gin", "tea", "rum"]
    assert order("ratio")[::3] == ["only", "tea"]


def test_a_significant_trifle_is_listed_alone_but_in_no_combination(memory):
    def side(tea, bag):
        return [["tea"] * (n % 100 < tea) + ["bag"] * (n // 100 < bag) for n in range(10_000)]

    load(memory, a=side(tea=60, bag=95), b=side(tea=30, bag=85))
    assert list(by_items(memory.compare(A))) == [("tea",), ("bag",)]
    load(memory, a=side(tea=60, bag=95), b=side(tea=30, bag=75))
    assert list(by_items(memory.compare(A))) == [("bag", "tea"), ("tea",), ("bag",)]


def test_like_groups_have_no_difference(memory):
    rng = random.Random(0)
    load(memory, a=independent(rng, 500), b=independent(rng, 900))
    rows = memory.compare(A)
    assert not len(rows)
    assert "none differs" in rows.summary()
    assert "lower --min-support" in memory.compare(A, min_support=1).summary()


def test_the_summary_says_who_is_in_neither_group_and_who_is_in_both(memory):
    load(memory, a=[["x"]] * 2, b=[["y"]] * 3, unknown=[["z"]] * 4)
    rows = memory.compare(A, all=True)
    assert set(by_items(rows)) == {("x",), ("y",)}
    assert "In neither: 4 baskets." in rows.summary()
    assert "on average" not in rows.summary()
    with pytest.warns(sqlfim.DataWarning, match="2 baskets are in both groups"):
        memory.compare(A, "true")


def test_the_summary_says_when_one_group_has_larger_baskets(memory):
    load(memory, a=[["x"], ["x", "y"]], b=[["x", "y", "z"]])
    said = "1.5 items on average, and B's 3.0. That alone makes itemsets more frequent in B."
    assert said in memory.compare(A).summary()


@pytest.mark.parametrize("b", [None, "NOT passes(side)"])
def test_each_condition_is_evaluated_once(db, b):
    load(db, a=[["x"]] * 30, b=[["y"]] * 20)
    tested = Counter()

    def passes(side: str) -> bool:
        tested[side] += 1
        return side == "a"

    db.store.duckdb.create_function("passes", passes, side_effects=True)
    db.compare("passes(side)", b)
    assert tested.total() == (100 if b else 50)


@pytest.mark.parametrize(
    ("a", "b", "said"),
    [
        ("side = 'aa'", B, r"No basket passes side = 'aa'\. The nearest value of 'side' is 'a'"),
        (A, "side = 'c'", "No basket passes side = 'c'"),
        ("side <> 'c'", None, "No basket fails side <> 'c'"),
        ("shop = 1", None, "kept at load.*'side'"),
        ("side", None, "true or false"),
        ("side = 'a'; DROP TABLE x", None, "one SQL"),
        (["a"], None, "A is text"),
    ],
)
def test_a_condition_that_gives_no_group_is_refused(memory, a, b, said):
    load(memory, a=[["x"]], b=[["y"]])
    with pytest.raises(sqlfim.ParameterError, match=said):
        memory.compare(a, b)


def test_an_explosion_is_refused_with_the_way_out(memory):
    load(memory, a=[["x"]] * 500, b=[list(range(40)), ["x"]])
    with pytest.raises(sqlfim.LimitError, match=r"group B, 1% is 1 of 2 baskets.*--max-size"):
        memory.compare(A)
    assert len(memory.compare(A, max_size=2, all=True)) == 1 + 40 + math.comb(40, 2)


def test_names_values_and_levels_from_a_read_only_file(path):
    rng = random.Random(0)
    lines = [
        {"id": at, "code": f"c{n}", "title": f"Product {n}", "aisle": n // 3, "side": "ab"[at % 2]}
        | {"price": rng.randint(-2, 9)}
        for at in range(60)
        for n in rng.sample(range(9), 3)
    ]
    columns = {"item_name": "title", "category": "aisle", "value": "price", "keep": "side"}
    with sqlfim.connect(path) as db:
        db.load(lines, basket="id", item="code", **columns)
    with sqlfim.connect(path, read_only=True) as db:
        rows = by_items(db.compare(A, level=["item", "aisle"], min_support=0.1, all=True))

    worth = [Counter() for _ in range(60)]
    for line in lines:
        worth[line["id"]].update(
            dict.fromkeys([line["code"], f"aisle={line['aisle']}"], line["price"])
        )
    relatives = [{f"c{n}", f"aisle={n // 3}"} for n in range(9)]
    truth = frequent_in_either(worth[::2], worth[1::2], Fraction(1, 10))
    assert rows.keys() == {items for items in truth if not any(r <= {*items} for r in relatives)}
    for items, row in rows.items():
        assert row["names"] == [item.replace("c", "Product ") for item in items]
        for column, baskets in (("value_a", worth[::2]), ("value_b", worth[1::2])):
            holding = [basket for basket in baskets if basket.keys() >= {*items}]
            assert row[column] == sum(basket[item] for basket in holding for item in items)


def test_the_command(path, tmp_path):
    with sqlfim.connect(path) as db:
        load(db, a=[["gin", "tea"]] * 40, b=[["tea"]] * 50, other=[["rum"]])
    ran = CliRunner().invoke(app, ["compare", str(path), A, B, "--format", "jsonl"])
    assert "100% of A's baskets hold 'gin', and 0% of B's" in ran.stderr
    (row,) = map(json.loads, ran.stdout.splitlines())
    assert (row["items"], row["count_a"], row["count_b"]) == (["gin"], 40, 0)
    page = tmp_path / "sides.html"
    assert CliRunner().invoke(app, ["compare", str(path), A, "--output", str(page)]).exit_code == 0
    assert "gin" in page.read_text("utf-8")


def test_france_and_germany(sales):
    rows = sales.compare("Country = 'France'", "Country = 'Germany'", min_support=0.03, all=True)
    assert len(rows) == 600
    assert rows.fetchall()[0][:3] == (["23084"], 74, 23)
    assert "382 baskets" in rows.summary()
    assert "443 baskets" in rows.summary()


def test_what_predicts_a_large_income(db):
    db.load(shared("files/adult.csv.gz"), keep="income", bin="capital-gain=1,7000")
    rows = db.compare("income = 'large'", min_support=0.05, max_size=3)
    assert "7,841 baskets" in rows.summary()
    assert "24,720 baskets" in rows.summary()
    found = by_items(rows)
    (gains,) = (found[i] for i in found if len(i) == 1 and i[0].startswith("capital-gain=[7000"))
    assert (gains["count_a"], gains["count_b"]) == (1379, 20)
    assert gains["share_a"] > 0.98
