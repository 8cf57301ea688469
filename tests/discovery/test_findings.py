import csv
import io
import math
import random
from collections import Counter, defaultdict
from itertools import combinations

import pytest
from oracle import brute_force, shared
from scipy.stats import poisson
from typer.testing import CliRunner

import sqlfim
from sqlfim.cli.main import app
from sqlfim.discovery import pairs
from sqlfim.discovery.findings import findings_in
from sqlfim.parameters import Question
from sqlfim.runs.selecting import select
from sqlfim.store.datasets import Dataset

PRODUCTS = [f"p{number}" for number in range(90)]
GROUPS = [("p12", "p20", "p80"), ("p30", "p70"), ("p10", "p40", "p50", "p85")]
RIVALS = [("p0", "p3"), ("p1", "p5")]


def shop(seed, baskets=4000, groups=(), rivals=()):
    """Baskets of uneven sizes, with no association but what is planted."""
    rng, sales = random.Random(seed), [1 / (rank + 3) for rank in range(len(PRODUCTS))]
    made = []
    for _ in range(baskets):
        basket = set(rng.choices(PRODUCTS, sales, k=1 + int(rng.expovariate(1 / 5))))
        for group in groups:
            if rng.random() < 0.03:
                basket.update(group)
        for pair in rivals:
            if basket.issuperset(pair):
                basket.remove(rng.choice(pair))
        made.append(sorted(basket))
    return made


def by_chance(baskets, pair, place_taken=False):
    """A pair's expected count, band by band."""
    bands = defaultdict(list)
    for basket in baskets:
        if len(basket) > 1:
            bands[math.floor(math.log(len(basket), 1.25))].append(basket)
    total = 0
    for band in bands.values():
        one, other = (sum(item in basket for basket in band) for item in pair)
        size = sum(map(len, band)) / len(band)
        total += one * other / len(band) * ((size - 1) / size if place_taken else 1)
    return total


def records(rows):
    return rows.to_arrow_table().to_pylist()


def listed(rows):
    return sorted(tuple(row["items"]) for row in records(rows))


@pytest.fixture
def found(memory):
    def find(baskets, **options):
        memory.load(baskets, name="baskets", replace=True)
        return memory.findings("baskets", **options)

    return find


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    """A file in which only France has the planted groups. A product is worth its number."""
    baskets = shop(1, 2500, GROUPS) + shop(2, 1500)
    lines = [
        {
            "order": order,
            "code": code,
            "title": f"Product {code[1:]}",
            "aisle": f"a{int(code[1:]) // 2}",
            "price": int(code[1:]),
            "country": "France" if order < 2500 else "Spain",
        }
        for order, basket in enumerate(baskets)
        for code in basket
    ]
    path = tmp_path_factory.mktemp("findings") / "orders.duckdb"
    columns = {"item_name": "title", "category": "aisle", "value": "price", "keep": "country"}
    with sqlfim.connect(path) as db:
        db.load(lines, basket="order", item="code", **columns)
    with sqlfim.connect(path, read_only=True) as db:
        yield db, baskets


@pytest.mark.parametrize("seed", range(2))
def test_sizes_alone_give_no_finding(found, seed):
    baskets = shop(seed)
    counts = brute_force(baskets, 1, max_size=2)
    # Against plain independence, these baskets are full of associations.
    plainly = [
        poisson.sf(counts[pair] - 1, counts[pair[:1]] * counts[pair[1:]] / len(baskets))
        for pair in combinations(sorted(PRODUCTS[:10]), 2)
    ]
    assert sum(p_value < 0.05 / math.comb(len(PRODUCTS), 2) for p_value in plainly) > 3
    assert listed(found(baskets)) == listed(found(baskets, substitutes=True)) == []


@pytest.mark.parametrize("seed", range(2))
def test_a_planted_group_is_one_row_with_the_figures_of_its_best_pair(found, seed):
    baskets = shop(seed, groups=GROUPS)
    counts, rows = brute_force(baskets, 1, max_size=2), records(found(baskets))

    def score(pair):
        count, expected = counts[pair], by_chance(baskets, pair)
        return count * math.log(count / expected) - count + expected

    best = sorted((max(combinations(group, 2), key=score) for group in GROUPS), key=score)[::-1]
    assert sorted(tuple(row["items"]) for row in rows) == sorted(GROUPS)
    for rank, (row, pair) in enumerate(zip(rows, best, strict=True), 1):
        expected = by_chance(baskets, pair)
        assert (row["rank"], tuple(row["pair"]), row["count"]) == (rank, pair, counts[pair])
        assert row["expected"] == pytest.approx(expected)
        assert row["lift"] == pytest.approx(counts[pair] / expected)
        assert row["p_value"] == pytest.approx(
            poisson.sf(counts[pair] - 1, expected), rel=1e-6, abs=0
        )
        assert row["value"] is row["names"] is None


@pytest.mark.parametrize("stray", [0, 2, 9])
def test_substitutes_have_exact_counts_under_the_floor_too(found, stray):
    baskets = shop(4, rivals=RIVALS) + [list(RIVALS[0])] * stray
    rows = {tuple(row["items"]): row for row in records(found(baskets, substitutes=True))}
    assert {pair: row["count"] for pair, row in rows.items()} == {RIVALS[0]: stray, RIVALS[1]: 0}
    for pair, row in rows.items():
        expected = by_chance(baskets, pair, place_taken=True)
        assert row["expected"] == pytest.approx(expected)
        assert row["p_value"] == pytest.approx(poisson.cdf(row["count"], expected), rel=1e-6, abs=0)


def test_bundles_that_crowd_each_other_out_are_no_substitutes(found):
    rng = random.Random(0)
    bundles = ["abc", "def", "ghi", "jkl"]
    baskets = [
        [rng.choice(PRODUCTS), *"".join(bundle for bundle in bundles if rng.random() < 0.1)]
        for _ in range(5000)
    ]
    meeting = sum({"a", "d"} <= set(basket) for basket in baskets)
    assert poisson.cdf(meeting, by_chance(baskets, "ad", place_taken=True)) < 1e-7
    assert listed(found(baskets, substitutes=True)) == []


def test_products_of_different_seasons_are_no_substitutes(memory):
    rng = random.Random(0)
    rows = [
        {"items": [*basket, *[special] * (rng.random() < 0.3)], "day": day}
        for seed, (special, day) in enumerate([("eggs", "2024-04-01"), ("holly", "2024-12-01")])
        for basket in shop(seed, 2000, rivals=RIVALS)
    ]
    memory.load(rows, name="timeless", item="items", keep="day")
    assert listed(memory.findings("timeless", substitutes=True)) == [("eggs", "holly"), *RIVALS]
    memory.load(rows, name="timed", item="items", time="day")
    assert listed(memory.findings("timed", substitutes=True)) == RIVALS
    assert listed(memory.findings("timed", substitutes=True, where="year(day) = 2024")) == RIVALS


def test_two_values_of_a_column_are_no_substitutes(memory):
    rng = random.Random(0)
    people = [{name: rng.choice("xy") for name in ("size", "colour", "shape")} for _ in range(600)]
    for person in people:
        person["price"] = "high" if person["size"] == "x" and rng.random() < 0.7 else "low"
    memory.load(people, name="people", layout="categorical")
    assert listed(memory.findings("people", substitutes=True)) == [
        ("price=high", "size=y"),
        ("price=low", "size=x"),
    ]


def test_a_raised_floor_is_stated_and_can_be_lowered(found, monkeypatch):
    baskets = shop(5, groups=GROUPS) + [["x", "y"]] * 8
    assert "not looked at" not in found(baskets).summary()
    monkeypatch.setattr(pairs, "MOST_PAIRS", 2000)
    floor = math.ceil(sum(math.comb(len(basket), 2) for basket in baskets) / 2000)
    raised = found(baskets)
    assert listed(raised) == sorted(GROUPS)
    assert f"Pairs in under {floor} baskets were not looked at" in raised.summary()
    assert listed(found(baskets, min_count=8)) == sorted([*GROUPS, ("x", "y")])


def test_one_huge_basket_does_not_raise_the_floor(found):
    rows = found([*shop(5), *[["x", "y"]] * 6, [f"rare {number}" for number in range(6000)]])
    assert listed(rows) == [("x", "y")]


@pytest.mark.parametrize("substitutes", [False, True])
@pytest.mark.parametrize(
    ("baskets", "said"),
    [([["a"], ["b"], []], "none holds two items"), ([["a", "b"]] * 50, "no pair meets")],
)
def test_nothing_found_has_its_columns_and_a_reason(found, baskets, said, substitutes):
    rows = found(baskets, substitutes=substitutes)
    assert not len(rows)
    assert rows.columns[:7] == ["rank", "items", "pair", "count", "expected", "lift", "p_value"]
    assert said in rows.summary()


def test_names_and_values_from_a_read_only_file(orders):
    db, _ = orders
    rows = db.findings()
    assert listed(rows) == sorted(GROUPS)
    for row in records(rows):
        assert row["names"] == [f"Product {code[1:]}" for code in row["items"]]
        assert row["value"] == row["count"] * sum(int(code[1:]) for code in row["pair"])
    first = records(rows)[0]
    one, other = first["pair_names"]
    assert f"{one!r} and {other!r} are together in {first['count']} baskets" in rows.summary()
    assert "{Product 30, Product 70}" in str(rows)
    assert len(db.findings(limit=1)) == 1


def test_a_condition_chooses_the_baskets(orders):
    db, baskets = orders
    assert listed(db.findings(where="country = 'Spain'")) == []
    (row, *_) = records(db.findings(where="country = 'France'"))
    assert row["expected"] == pytest.approx(by_chance(baskets[:2500], row["pair"]))
    with pytest.raises(sqlfim.ParameterError, match=r"No basket passes.*'France'"):
        db.findings(where="country = 'france'")


def test_one_segment_of_a_selection_without_an_excluded_item(orders):
    db, _ = orders
    question = Question(by=("country",), exclude=("p40",))
    with select(db.store, Dataset.named(db.store, None), question) as selection:
        by_segment = {
            segment: sorted(findings_in(selection, root=root).rows["items"].to_pylist())
            for root, segment in enumerate(selection.roots["segment"].to_pylist())
        }
    france = [["p10", "p50", "p85"], ["p12", "p20", "p80"], ["p30", "p70"]]
    assert by_segment == {"France": france, "Spain": []}


def test_a_condition_is_evaluated_once(orders):
    db, baskets = orders
    tested = Counter()

    def passes(country: str) -> bool:
        tested[country] += 1
        return True

    db.store.duckdb.create_function("passes", passes, side_effects=True)
    db.findings(where="passes(country)")
    assert tested.total() == len(baskets)


def test_categories_are_measured_against_the_number_of_products(orders):
    db, baskets = orders
    # Each product becomes its aisle, with repeats kept, so that a basket keeps its size.
    aisles = [[f"aisle=a{int(code[1:]) // 2}" for code in basket] for basket in baskets]
    rows = records(db.findings(level="aisle"))
    assert rows
    for row in rows:
        assert row["count"] == sum(set(row["pair"]) <= set(basket) for basket in aisles)
        assert row["expected"] == pytest.approx(by_chance(aisles, row["pair"]))


def test_no_row_holds_an_item_and_its_own_category(orders):
    db, _ = orders
    families = listed(db.findings(level=["item", "aisle"]))
    assert set(GROUPS) <= set(families)
    for family in families:
        own = {f"aisle=a{int(item[1:]) // 2}" for item in family if item in PRODUCTS}
        assert own.isdisjoint(family)
    assert listed(db.findings(level=["item", "aisle"], substitutes=True)) == []


def test_two_categories_that_never_meet_are_substitutes(memory):
    baskets = shop(6, rivals=RIVALS[:1])
    lines = [
        {"id": at, "code": code, "aisle": code} for at, each in enumerate(baskets) for code in each
    ]
    memory.load(lines, name="aisles", basket="id", item="code", category="aisle")
    rows = memory.findings("aisles", level="aisle", substitutes=True)
    assert listed(rows) == [("aisle=p0", "aisle=p3")]


def test_a_link_is_refused_with_the_way_out(db):
    Dataset.claim(db.store, "far", False, baskets=5, link={"engine": "postgresql"})
    for ask in (db.findings, lambda: db.compare("true")):
        with pytest.raises(sqlfim.ParameterError, match=r"'far' is a link.*`sqlfim load`"):
            ask()


def test_the_command(orders):
    db, _ = orders
    arguments = ["findings", str(db.store.path), "--where", "country = 'France'", "--format", "csv"]
    ran = CliRunner().invoke(app, arguments)
    assert "In 2,500 baskets, there are 3 families" in ran.stderr
    assert [row["rank"] for row in csv.DictReader(io.StringIO(ran.stdout))] == ["1", "2", "3"]


def test_groceries(found):
    families = listed(found(shared("files/groceries.csv")))
    assert len(families) == 9
    assert {
        ("bottled beer", "liquor", "red/blush wine"),
        ("Instant food products", "hamburger meat"),
        ("flour", "sugar"),
        ("popcorn", "salty snack"),
        ("ham", "processed cheese", "white bread"),
    } < set(families)
    (row,) = records(found(shared("files/groceries.csv"), substitutes=True))
    assert (row["items"], row["count"]) == (["UHT-milk", "whole milk"], 39)
    assert round(row["expected"]) == 108


def test_groceries_that_go_with_nothing(memory):
    columns = {"basket": ["Member_number", "Date"], "item": "itemDescription"}
    memory.load(shared("files/Groceries_dataset.csv"), name="plain", **columns)
    assert listed(memory.findings("plain")) == []


def test_online_retail(sales):
    names = [" ".join(row["names"]) for row in records(sales.findings())]
    themes = ["ALARM CLOCK", "BIRTHDAY BUNTING", "REGENCY TEACUP", "CUTLERY", "KNEELING PAD"]
    assert all(family.count(theme) > 1 for theme, family in zip(themes, names, strict=False))
    assert [family.count("HERB MARKER") for family in names if "HERB MARKER" in family] == [6]
