"""Values, names and categories, as itemsets, rules and recommendations show them."""

import random
from fractions import Fraction
from itertools import combinations

import pyarrow as pa
import pytest
from oracle import brute_force, random_baskets

import sqlfim

AISLES = {"i0": "dairy", "i1": "dairy", "i2": "bakery", "i3": "bakery", "i4": "drinks"}
NAMES = {"i0": "Milk", "i1": "Butter", "i2": "Bread", "i3": "Roll", "i4": "Roll", "i5": None}
BASKETS = [sorted({*basket}) for basket in random_baskets(random.Random(1), 80, 6, 6) if basket]
#: What each item is worth in each basket. Whole numbers add up to the same in any order.
WORTH = [{item: 1 + (7 * n + int(item[1])) % 9 for item in b} for n, b in enumerate(BASKETS)]
LINES = pa.Table.from_pylist(
    [
        {"order": n, "sku": sku, "paid": paid, "title": NAMES[sku], "aisle": AISLES.get(sku)}
        for n, basket in enumerate(WORTH)
        for sku, paid in basket.items()
    ]
)
READING = {"basket": "order", "item": "sku", "value": "paid"}
READING |= {"item_name": "title", "category": "aisle"}


@pytest.fixture(scope="module")
def shop():
    with sqlfim.connect() as db:
        db.load(LINES, **READING)
        yield db


@pytest.fixture(scope="module")
def run(shop):
    return shop.mine(min_count=3)


def worth(items):
    return sum(sum(basket[item] for item in items) for basket in WORTH if {*items} <= {*basket})


def called(items):
    return [NAMES[item] or item for item in items]


@pytest.mark.parametrize("options", [{}, {"only": "maximal"}, {"include": "Butter"}])
def test_rules_have_values_and_names_and_sort_by_value(shop, options):
    rules = shop.mine(min_count=3, **options).rules(min_confidence=0, sort="value")
    rows = rules.select("antecedent, consequent, value, antecedent_names, consequent_names")
    for left, right, *found in rows.fetchall():
        assert found == [worth(left + right), called(left), called(right)]
    values = rules.to_arrow_table()["value"].to_pylist()
    assert values == sorted(values, reverse=True)
    assert len(set(values)) > 5


def test_the_view_has_the_same_values_and_names(shop, run):
    rules = run.rules(min_confidence=0, max_consequent=1)
    view = shop.sql(f"FROM sqlfim.rules WHERE run_id = {run.id}")
    assert sorted(map(repr, view.fetchall())) == sorted(map(repr, rules.fetchall())) != []


def test_itemsets_sort_by_value_or_size(run):
    ranked = sorted(brute_force(BASKETS, 3), key=worth, reverse=True)
    found = run.itemsets(sort="value", limit=5).select("value").fetchall()
    assert found == [(worth(items),) for items in ranked[:5]]
    assert run.itemsets(sort="size", limit=1).select("size").fetchall() == [
        (max(map(len, ranked)),)
    ]


def test_sorting_by_value_says_why_there_is_none(shop, mined, memory):
    stream = memory.stream("s", min_support=0.5, window=10)
    for results, reason in [
        (mined("ab ab", min_count=1), "load the data with --value"),
        (shop.mine(min_count=3, no_value=True), "--no-value"),
        (stream, "A stream keeps none"),
    ]:
        for ask in (results.itemsets, results.rules):
            with pytest.raises(sqlfim.ConflictError, match=reason):
                ask(sort="value")


def test_every_option_takes_a_name_unless_two_items_share_it(run):
    for ask, option in [
        (run.itemsets, "contains"),
        (run.itemsets, "contains_any"),
        (run.recommend, "items"),
        *[(run.rules, side + end) for side in ("antecedent", "consequent") for end in ("", "_any")],
    ]:
        assert ask(**{option: "milk"}).fetchall() == ask(**{option: "i0"}).fetchall() != []
    with pytest.raises(sqlfim.ParameterError, match="'i3' or 'i4'"):
        run.rules(consequent="Roll")
    with pytest.raises(sqlfim.ParameterError, match="both sides"):
        run.rules(antecedent="Milk", consequent="i0")
    with pytest.warns(sqlfim.DataWarning, match="2 items are named 'Roll'"):
        assert run.recommend([["Roll", "Milk"]]).fetchall() == run.recommend([["i0"]]).fetchall()


def test_a_folded_label_is_found_in_any_case(db):
    db.load([["Tea", "Milk"], ["TEA", "milk"]], fold_case=True)
    run = db.mine(min_count=2)
    assert (len(run.itemsets(contains="tEa")), len(run.rules(consequent="MILK"))) == (2, 1)


def test_tables_show_names_and_tell_namesakes_apart(run):
    singles = str(run.itemsets(max_size=1))
    for shown in ("{Milk}", "{Roll (i3)}", "{Roll (i4)}", "{i5}"):
        assert shown in singles
    assert "i0" not in singles + str(run.rules()) + str(run.recommend("i1"))


def test_a_run_keeps_the_names_that_it_had(db):
    db.load(LINES, name="lines", **READING)
    run = db.mine(min_count=3)
    before = str(run.rules(consequent="Milk")), str(run.itemsets(contains="Milk"))
    db.annotate(pa.table({"sku": ["i0"], "title": ["Oat drink"]}), item="sku", item_name="title")
    for _ in range(2):
        again = db.run(run.id)
        assert (str(again.rules(consequent="Milk")), str(again.itemsets(contains="Milk"))) == before
        db.load([["other"]], name="lines", replace=True)


def with_aisles(basket):
    return {*basket, *(f"aisle={AISLES[item]}" for item in basket if item in AISLES)}


def across_levels():
    """The itemsets of items and aisles, but for those that hold an item with its own aisle."""
    return {
        items: count
        for items, count in brute_force(map(with_aisles, BASKETS), 3).items()
        if not any(f"aisle={AISLES.get(item)}" in items for item in items)
    }


@pytest.mark.parametrize("options", [{}, {"only": "closed"}, {"include": "aisle=dairy"}])
def test_rules_across_levels_equal_brute_force(shop, options):
    counts = across_levels()
    expected = {
        (left, tuple(sorted({*items} - {*left}))): float(Fraction(count, counts[left]))
        for items, count in counts.items()
        for size in range(1, len(items))
        for left in combinations(items, size)
        if options.get("include", items[0]) in items
    }
    rules = shop.mine(min_count=3, level=["item", "aisle"], **options).rules(min_confidence=0)
    rows = rules.select("antecedent, consequent, confidence").fetchall()
    assert {(tuple(left), tuple(right)): value for left, right, value in rows} == expected


def test_a_basket_holds_the_categories_of_its_items(shop):
    across = shop.mine(min_count=3, level=["item", "aisle"])
    counts, held = across_levels(), with_aisles(["i0"])
    best = {}
    for (first, second), count in ((items, n) for items, n in counts.items() if len(items) == 2):
        for known, offered in ((first, second), (second, first)):
            if known in held and offered not in held:
                best[offered] = max(best.get(offered, 0), count / counts[known,])
    assert dict(across.recommend("Milk").select("item, confidence").fetchall()) == best

    aisles = shop.mine(min_count=3, level="aisle")
    assert {*aisles.recommend("Milk").to_arrow_table()["item"].to_pylist()} == {
        "aisle=bakery",
        "aisle=drinks",
    }
    assert (
        aisles.rules(consequent="dairy").fetchall()
        == aisles.rules(consequent="aisle=dairy").fetchall()
        != []
    )
    with pytest.raises(sqlfim.ParameterError, match="--level item"):
        aisles.rules(consequent="Milk")


def test_baskets_are_not_placed_in_categories_that_have_changed(db):
    db.load(LINES, **READING)
    run = db.mine(min_count=3, level="aisle")
    db.annotate(pa.table({"sku": ["i0"], "aisle": ["drinks"]}), item="sku", category="aisle")
    assert len(run.rules()) > 0
    with pytest.raises(sqlfim.ConflictError, match=r"categories .* have changed"):
        run.recommend("i0")
