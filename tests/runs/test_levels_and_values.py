"""Levels, values and names, against a plain model of a shop."""

import random
from collections import Counter, defaultdict
from itertools import combinations

import pyarrow as pa
import pytest
from oracle import counts, shared

import sqlfim
from sqlfim.parameters import Question, Sampling
from sqlfim.runs.selecting import select
from sqlfim.sampling.certified import rule_for
from sqlfim.store import pool
from sqlfim.store.datasets import Dataset

#: More than 64 products, so that baskets have tails. Each ninth has no category.
PRODUCTS = [f"p{number}" for number in range(90)]
CATEGORIES = {
    product: {"aisle": f"a{number % 8}", "department": f"d{number % 8 // 3}"} if number % 9 else {}
    for number, product in enumerate(PRODUCTS)
}
LEVELS = [["item"], ["aisle"], ["item", "aisle"], ["department", "item", "aisle"]]


def orders(rng, many):
    """Baskets of {product: value}. Values are whole, and some are negative."""
    weights = [1 / (rank + 3) for rank in range(len(PRODUCTS))]
    picks = (rng.choices(PRODUCTS, weights, k=rng.randint(1, 4)) for _ in range(many))
    return [{product: rng.randint(-2, 20) for product in picked} for picked in picks]


def load(db, baskets, **options):
    rows = [
        {"id": number, "product": product, "price": price, "shop": number % 2}
        | {"title": f"Product {product[1:]}" if product != "p2" else None}
        | {level: CATEGORIES[product].get(level) for level in ("aisle", "department")}
        for number, basket in enumerate(baskets)
        for product, price in basket.items()
    ]
    columns = {"basket": "id", "item": "product", "value": "price", "item_name": "title"}
    columns |= {"category": ["aisle", "department"], "keep": "shop"}
    db.load(pa.Table.from_pylist(rows), name="shop", replace=True, **columns, **options)


def lineage(product, levels):
    labels = {level: f"{level}={name}" for level, name in CATEGORIES[product].items()}
    return [label for level, label in (labels | {"item": product}).items() if level in levels]


def model(baskets, levels, least):
    """{itemset: (count, value)}, for itemsets that hold nothing beside its own ancestor."""
    related = {pair for each in PRODUCTS for pair in combinations(sorted(lineage(each, levels)), 2)}
    count, value = Counter(), Counter()
    for basket in baskets:
        worth = defaultdict(int)
        for product, price in basket.items():
            for label in lineage(product, levels):
                worth[label] += price
        for size in range(1, len(basket) + 1):
            for items in combinations(sorted(worth), size):
                if related.isdisjoint(combinations(items, 2)):
                    count[items] += 1
                    value[items] += sum(map(worth.get, items))
    return {items: (n, value[items]) for items, n in count.items() if n >= least}


def found(itemsets):
    rows = itemsets.select("items, count, value").fetchall()
    return {tuple(items): (count, value) for items, count, value in rows}


@pytest.mark.parametrize("levels", [*LEVELS[:2], LEVELS[-1]], ids="+".join)
def test_every_constraint_agrees_with_the_model(memory, levels):
    baskets = orders(random.Random(len(levels)), 400)
    load(memory, baskets)
    whole = model(baskets, levels, 2)

    def mined(**options):
        return found(memory.mine("shop", level=levels, **options).itemsets())

    def keeping(wanted):
        return {items: figures for items, figures in whole.items() if wanted(items)}

    assert mined(min_count=2) == whole
    assert mined(min_count=2, where="shop = 1") == model(baskets[1::2], levels, 2)
    by_shop = memory.mine("shop", level=levels, min_count=2, by="shop")
    assert found(by_shop.itemsets(segment="0")) == model(baskets[::2], levels, 2)

    wanted, unwanted = lineage("p1", levels)[0], lineage("p3", levels)[-1]
    assert mined(min_count=2, include=wanted, exclude=unwanted, max_size=2) == keeping(
        lambda items: wanted in items and unwanted not in items and len(items) <= 2
    )
    tenth = sorted(n for items, (n, _) in whole.items() if len(items) > 1)[-10]
    assert mined(top_k=10, min_size=2) == keeping(lambda items: whole[items][0] >= tenth)

    supersets = defaultdict(list)
    for items, (n, _) in whole.items():
        for subset in combinations(items, len(items) - 1):
            supersets[subset].append(n)
    assert mined(min_count=2, only="maximal") == keeping(lambda items: not supersets[items])
    assert mined(min_count=2, only="closed") == keeping(
        lambda items: whole[items][0] not in supersets[items]
    )
    assert mined(min_count=2, method="relaxed", sample_size=30, seed=1, verify=True) == whole


@pytest.mark.parametrize("pooled", [False, True])
def test_sampled_runs_estimate_counts_and_values_at_any_level(memory, monkeypatch, pooled):
    if pooled:
        monkeypatch.setattr(pool, "POOL_FROM", 20_000)
        monkeypatch.setattr(pool, "POOL_SIZE", 10_000)
    baskets, levels, copies = orders(random.Random(5), 500), ["item", "aisle"], 200
    load(memory, baskets)
    memory.generate(len(baskets) * copies, "large", scale="shop", replace=True)
    truth = model(baskets[::2], levels, 1)
    asked = {"min_support": 0.1, "epsilon": 0.2, "level": levels, "where": "shop = 0", "seed": 1}
    unproved = [{"method": "vista"}, {"method": "relaxed", "sample_size": 10_000}]
    for options in [{}] if pooled else [{}, *unproved]:
        run = memory.mine("large", **asked, **options)
        assert run.sample_size < run.baskets == 250 * copies
        estimates = found(run.itemsets())
        assert {items for items, (n, _) in truth.items() if n >= 25} <= estimates.keys()
        for items, (count, value) in estimates.items():
            assert (count / copies, value / copies) == pytest.approx(truth[items], rel=0.2)
        assert "Values are estimated" in run.summary()
        assert memory.evaluate(run).select("epsilon_close").fetchall() == [(True,)]


def test_bounds_allow_for_the_items_and_baskets_of_the_levels(memory):
    baskets = [{product: 1} for product in PRODUCTS] + [{"p1": 1, "p4": 1}]
    load(memory, baskets)
    question = Question.of(min_support=0.1, level=["item", "aisle", "department"])
    with select(memory.store, Dataset.named(memory.store, "shop"), question) as selection:
        assert rule_for(selection, Sampling()).items == 90 + 8 + 3
        assert selection.longest_basket == 6


def test_names_are_stored_with_the_run_and_can_be_typed(memory):
    load(memory, [{"p1": 1, "p2": 2}, {"p1": 3, "p2": 4, "p3": 5}])
    run = memory.mine("shop", min_count=1, include="product 1", exclude="Product 3", no_value=True)
    load(memory, [{"p5": 1}])
    query = f"SELECT items, names, value FROM sqlfim.itemsets WHERE run_id = {run.id} ORDER BY size"
    assert memory.sql(query).fetchall() == [
        (["p1"], ["Product 1"], None),
        (["p1", "p2"], ["Product 1", "p2"], None),
    ]
    by_category = memory.mine("shop", min_count=1, level="Aisle", include="a5")
    assert found(by_category.itemsets()) == {("aisle=a5",): (1, 1)}


def test_a_folded_label_can_be_typed_in_any_case(memory):
    memory.load([["Milk", "tea"], ["MILK"]], name="folded", fold_case=True)
    run = memory.mine("folded", min_count=2, include="milk")
    assert list(counts(run.itemsets()).values()) == [2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "brand"}, "no level 'brand'.*'aisle'"),
        ({"level": "aisle", "include": "p1"}, "only categories of aisle.*--level item"),
        ({"level": ["item", "aisle"], "include": ["a1", "p1"]}, "both 'aisle=a1' and 'p1'"),
        ({"include": "p1", "exclude": "Product 1"}, "both included and excluded"),
    ],
)
def test_what_makes_no_sense_is_refused(memory, options, message):
    load(memory, [{"p1": 1, "p2": 2}])
    with pytest.raises(sqlfim.SqlfimError, match=message):
        memory.mine("shop", min_count=1, **options)


def test_new_categories_end_the_recounts_of_levels_only(memory):
    load(memory, [{"p1": 1, "p2": 2}] * 2)
    plain, aisles = (
        memory.mine("shop", min_count=1, only="maximal", level=at) for at in LEVELS[:2]
    )
    products = pa.table({"product": ["p1", "p2"], "aisle": ["a1", "a1"]})
    memory.annotate(products, dataset="shop", item="product", category="aisle")
    assert len(plain.rules()) == 2
    with pytest.raises(sqlfim.ConflictError, match="has changed"):
        aisles.rules()


def test_known_answers_for_aisles(memory):
    memory.load(shared("files/groceries.csv"), name="groceries")
    categories = shared("files/groceries_categories.csv")
    memory.annotate(categories, dataset="groceries", item="product", category="aisle")
    runs = (memory.mine("groceries", min_support=0.01, level=levels) for levels in LEVELS[1:3])
    assert [len(run.itemsets()) for run in runs] == [625, 2436]


def test_known_answers_for_values(memory):
    memory.load(
        shared("files/online_retail.parquet"),
        name="sales",
        basket="InvoiceNo",
        item="StockCode",
        value="Quantity * UnitPrice",
        where="Quantity > 0 AND UnitPrice > 0 AND regexp_matches(StockCode, '^[0-9]')",
    )
    itemsets = found(memory.mine("sales", min_support=0.01).itemsets())
    assert len(itemsets) == 2007
    assert round(sum(value for _, value in itemsets.values()), 2) == 26_071_387.89
    assert itemsets["22423", "47566"] == (395, pytest.approx(67_549.57))
