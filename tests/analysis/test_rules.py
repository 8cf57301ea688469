import math
import random
from fractions import Fraction
from itertools import combinations

import numpy as np
import pyarrow as pa
import pytest
from mlxtend.frequent_patterns import association_rules
from oracle import brute_force, random_baskets, shared
from scipy.stats import fisher_exact, hypergeom

import sqlfim
from sqlfim.analysis import family
from sqlfim.analysis.questions import Measure
from sqlfim.store.steps import Sql


def brute_rules(baskets, min_count, min_confidence=0):
    """{(antecedent, consequent): (count, confidence, lift)}, in exact arithmetic."""
    counts, found = brute_force(baskets, min_count), {}
    for items, count in counts.items():
        for size in range(1, len(items)):
            for left in combinations(items, size):
                right = tuple(item for item in items if item not in left)
                confidence = Fraction(count, counts[left])
                if confidence >= Fraction(min_confidence):
                    lift = confidence * len(baskets) / counts[right]
                    found[left, right] = count, confidence, lift
    return found


def listed(rules, columns="count, confidence, lift"):
    rows = rules.select(f"antecedent, consequent, {columns}").fetchall()
    found = {(tuple(left), tuple(right)): tuple(values) for left, right, *values in rows}
    assert len(found) == len(rows), "a rule is listed twice"
    return found


def floats(rules):
    return {sides: tuple(map(float, values)) for sides, values in rules.items()}


def arrows(rules):
    return {"".join(left) + ">" + "".join(right) for left, right in listed(rules)}


def test_confidence_is_compared_exactly(mined):
    run = mined("ab ab ab ab a b", min_support=0.5)
    assert arrows(run.rules(min_confidence=0.8)) == {"a>b", "b>a"}
    assert arrows(run.rules(min_confidence="0.8000000000000001")) == set()


@pytest.mark.parametrize("hits", [5, 10])
@pytest.mark.parametrize("number", [float, np.float32, "{0.numerator}/{0.denominator}".format])
def test_a_computed_threshold_keeps_the_rule_that_lies_on_it(mined, hits, number):
    """In floats, 5/6 is rounded up, so the rule that holds 5 times of 6 would fall short."""
    run = mined("ab " * hits + "a b b c c c c", min_count=1)
    confidence = Fraction(hits, hits + 1)
    lift = confidence * (hits + 7) / (hits + 2)
    assert "a>b" in arrows(run.rules(min_confidence=number(confidence), min_lift=number(lift)))
    assert len(run.recommend("a", min_confidence=number(confidence), min_lift=number(lift))) == 1
    assert "a>b" not in arrows(run.rules(min_confidence=float(confidence) + 1e-9))
    assert "a>b" not in arrows(run.rules(min_confidence=0, min_lift=float(lift) + 1e-9))


def test_an_item_in_every_basket_is_a_consequent_of_lift_one(mined):
    run = mined("ab ac abc a", min_support=0.5)
    columns = "lift, leverage, conviction, zhangs_metric, certainty, p_value"
    edge = (1, 0, math.inf, 0, 0, 1)
    assert listed(run.rules(min_confidence=1), columns) == {
        (("b",), ("a",)): edge,
        (("c",), ("a",)): edge,
    }


def test_a_rule_needs_both_sides_together_to_be_frequent(mined):
    rules = mined("ab ab ab ab a c c c c c", min_support=0.5).rules(min_confidence=0)
    assert rules.fetchall() == []
    assert rules.columns[:20] == ["run_id", "segment", "antecedent", "consequent", *Measure]


def test_consequents_have_any_size(mined):
    found = arrows(mined("abc abc abc d", min_support=0.5).rules(min_confidence=1))
    assert len(found) == 12
    assert {"a>bc", "a>b", "a>c"} <= found


def test_a_tie_with_a_simpler_rule_is_redundant(mined):
    run = mined("be be abe abe a", min_count=2)
    assert "ab>e" in arrows(run.rules(min_confidence=1))
    found = arrows(run.rules(min_confidence=1, non_redundant=True))
    assert "b>e" in found
    assert "ab>e" not in found


def test_a_rule_can_be_beaten_by_one_two_items_simpler(mined):
    run = mined("abcz abcz abc ab ab ac ac bc bc" + " az" * 20, min_count=2)
    confidence = {sides: value for sides, (value,) in listed(run.rules(), "confidence").items()}
    assert confidence[("a",), ("z",)] > confidence[("a", "b", "c"), ("z",)]
    assert not {"ab>z", "ac>z", "bc>z"} & arrows(run.rules())
    assert "abc>z" not in arrows(run.rules(non_redundant=True))


@pytest.mark.parametrize("seed", range(12))
def test_rules_and_their_filters_equal_brute_force(mined, seed):
    rng = random.Random(seed)
    baskets = random_baskets(rng, items=8, longest=10)
    confidence = rng.choice(["0", "0.3", "0.5", "0.75"])
    run, expected = mined(baskets, min_count=2), brute_rules(baskets, 2, confidence)
    assert listed(run.rules(min_confidence=confidence)) == floats(expected)

    items = rng.sample(["i0", "i1", "i2", "i3"], 4)
    left, right = items[: seed % 2], items[2 : 2 + seed % 3]
    most, lift = rng.choice([None, 2, 9]), rng.choice(["0", "1", "1.25"])
    non_redundant = seed % 4 < 2
    wanted = {
        (x, y): values
        for (x, y), values in expected.items()
        if set(left) <= set(x) and set(right) <= set(y) and len(y) <= (most or len(right or y))
        if values[2] >= Fraction(lift)
        if not non_redundant
        or not any(
            expected.get((simpler, y), (0, 0))[1] >= values[1]
            for size in range(1, len(x))
            for simpler in combinations(x, size)
        )
    }
    found = run.rules(
        min_confidence=confidence,
        antecedent=left,
        consequent=right,
        max_consequent=most,
        min_lift=lift,
        non_redundant=non_redundant,
    )
    assert listed(found) == floats(wanted)


@pytest.mark.parametrize("seed", range(2))
def test_the_options_on_sides_and_counts_equal_brute_force(mined, seed):
    baskets = random_baskets(random.Random(seed), items=8, longest=12)
    run, rules = mined(baskets, min_count=2), floats(brute_rules(baskets, 2, "0.2"))
    some = {"i1", "i4"}
    for options, keeps in [
        ({"max_antecedent": 1}, lambda x, y, count: len(x) == 1),
        ({"max_antecedent": 2, "antecedent": "i2"}, lambda x, y, count: len(x) < 3 and "i2" in x),
        (
            {"max_antecedent": 2, "consequent": "i2", "max_consequent": 3},
            lambda x, y, count: len(x) < 3 and "i2" in y and len(y) < 4,
        ),
        ({"min_count": 5}, lambda x, y, count: count >= 5),
        ({"antecedent_any": some}, lambda x, y, count: some & x),
        ({"consequent_any": some}, lambda x, y, count: y in ({"i1"}, {"i4"})),
        ({"consequent_any": some, "max_consequent": 9}, lambda x, y, count: some & y),
        (
            {"consequent_any": some, "consequent": "i0"},
            lambda x, y, count: y in ({"i0", "i1"}, {"i0", "i4"}),
        ),
    ]:
        wanted = {(x, y): got for (x, y), got in rules.items() if keeps({*x}, {*y}, got[0])}
        assert listed(run.rules(min_confidence=0.2, **options)) == wanted != {}, options


def test_nothing_rides_along_with_a_named_consequent_unless_it_is_let_in(mined):
    run = mined("abc abc ab d", min_count=2)
    assert arrows(run.rules(consequent="b")) == {"a>b", "c>b", "ac>b"}
    assert arrows(run.rules(consequent="b", max_consequent=2)) >= {"a>bc", "c>ab"}


def test_a_short_antecedent_does_not_cost_all_the_longer_ones(mined):
    """Twelve items make half a million rules, of which 24,564 have one item on the left."""
    run = mined([list(range(12))], min_count=1)
    assert len(run.rules(max_antecedent=1, max_rules=150_000)) == 12 * (2**11 - 1)


@pytest.mark.parametrize(
    ("name", "support"), [("files/groceries.csv", 0.003), ("fimi/retail.dat.gz", 0.002)]
)
def test_rules_and_measures_equal_mlxtends(memory, name, support):
    memory.load(shared(name), name="public", replace=True)
    run = memory.mine("public", min_support=support)
    theirs = association_rules(run.to_mlxtend(), min_threshold=0)
    names = "support antecedent_support consequent_support confidence lift leverage conviction"
    names = [*names.split(), "zhangs_metric", "jaccard", "certainty", "kulczynski"]
    ours = listed(run.rules(min_confidence=0), ", ".join(names))
    sides = zip(theirs["antecedents"], theirs["consequents"], strict=True)
    values = [ours[tuple(sorted(left)), tuple(sorted(right))] for left, right in sides]
    assert len(ours) == len(theirs) > 5000
    expected = theirs.rename(columns=lambda name: name.replace(" ", "_"))[names]
    np.testing.assert_allclose(values, expected, rtol=1e-9, atol=1e-12)


def test_groceries_has_its_fifteen_rules(memory):
    memory.load(shared("files/groceries.csv"), name="public", replace=True)
    assert len(memory.mine("public", min_support=0.01).rules()) == 15


def test_the_measures_that_mlxtend_lacks(mined):
    run = mined("ab ab ab a a b c c c c", min_count=1)
    cosine, imbalance, p = listed(run.rules(), "cosine, imbalance_ratio, p_value")[("a",), ("b",)]
    assert (cosine, imbalance) == pytest.approx((3 / math.sqrt(5 * 4), 1 / 6))
    assert p == pytest.approx(fisher_exact([[3, 2], [1, 4]], "greater").pvalue, rel=0.02)


def test_p_values_stay_close_to_fishers_exact_sum(memory):
    rng = np.random.default_rng(0)
    n = np.floor(10 ** rng.uniform(0.5, 6, 4000))
    x, y = np.floor(n ** rng.uniform(0, 1, (2, len(n))))
    x, y = np.where(rng.random((2, len(n))) < 0.2, n + 1 - (x, y), (x, y))
    spread = np.sqrt(x * y / n * (1 - x / n) * (1 - y / n) + 0.3)
    xy = np.round(x * y / n + rng.normal(1, 3, len(n)) * spread)
    xy = xy.clip(np.maximum(1, x + y - n), np.minimum(x, y))
    tables = {"tables": pa.table({"xy": xy, "x": x, "y": y, "n": n})}
    found = memory.store.rows(Sql(f"SELECT {Measure.p_value.sql} FROM tables", tables=tables))
    ratio = np.ravel(found) / hypergeom.sf(xy - 1, n, x, y)
    assert ratio.min() > 0.98
    assert ratio.max() < 1.07


def noisy(baskets):
    """Independent items, but for y, which follows x."""
    rng = random.Random(1)
    made = [[item for item in "abcdefgx" if rng.random() < 0.3] for _ in range(baskets)]
    return [[*basket, "y"] if "x" in basket and rng.random() < 0.8 else basket for basket in made]


def test_significant_keeps_the_real_association_and_drops_chance(mined):
    run = mined(noisy(1500), min_support=0.02, max_size=2)
    everything = listed(run.rules(min_confidence=0), "p_value")
    assert sum(p < 0.05 for (p,) in everything.values()) > 2
    assert arrows(run.rules(min_confidence=0, significant=True)) == {"x>y", "y>x"}
    lenient = listed(run.rules(min_confidence=0.25, significant=True, alpha=1))
    bound = {sides for sides, (p,) in everything.items() if p <= 1 / len(everything)}
    assert lenient.keys() == bound & listed(run.rules(min_confidence=0.25)).keys()


def test_productive_drops_the_items_that_ride_along(mined):
    """y follows x, and z follows a and b together."""
    baskets = [[*basket, "z"] if {"a", "b"} <= set(basket) else basket for basket in noisy(1500)]
    run = mined(baskets, min_support=0.02, max_size=3)
    assert {"x>y", "ax>y", "cx>y"} <= arrows(run.rules(consequent="y", significant=True))
    assert arrows(run.rules(consequent="y", productive=True)) == {"x>y"}
    assert arrows(run.rules(consequent="z", productive=True)) == {"ab>z"}


def test_productive_equals_fishers_test_on_each_item(mined):
    baskets = [set(basket) for basket in noisy(300)]
    run = mined(baskets, min_count=25)
    every = listed(run.rules(min_confidence=0))
    kept, level = listed(run.rules(min_confidence=0, productive=True, alpha=1)), 1 / len(every)

    def p_value(item, left, right):
        among = [basket for basket in baskets if set(left) - {item} <= basket]
        x, y = np.array([(item in basket, set(right) <= basket) for basket in among]).T
        return hypergeom.sf((x & y).sum() - 1, len(among), x.sum(), y.sum())

    worst = {(x, y): max(p_value(item, x, y) for item in x) for x, y in every}
    assert set() < {rule for rule, p in worst.items() if p < level / 1.07} <= kept.keys()
    assert kept.keys() <= {rule for rule, p in worst.items() if p < level / 0.98}


def test_a_sample_is_tested_on_its_own_counts(mined):
    run = mined(noisy(20_000), min_support=0.05, method="relaxed", sample_size=600, seed=1)
    columns = "count, support, antecedent_support, consequent_support, p_value"
    count, *supports, p = listed(run.rules(), columns)[("x",), ("y",)]
    xy, x, y = (round(support * run.sample_size) for support in supports)
    assert count == round(supports[0] * 20_000)
    assert p == pytest.approx(hypergeom.sf(xy - 1, run.sample_size, x, y), rel=0.07, abs=0)


def test_rules_sort_by_any_measure(mined):
    run = mined(random_baskets(random.Random(3)), min_count=3)
    for measure in set(Measure) - {"value"}:
        values = [value for (value,) in run.rules(sort=measure).select(measure).fetchall()]
        assert len(set(values)) > 3
        assert values == sorted(values, reverse=measure not in ("p_value", "imbalance_ratio"))


def segmented(seed):
    rng = random.Random(seed)
    baskets = random_baskets(rng, 120, items=7)
    shops = [rng.choice(["north", "south", None]) for _ in baskets]
    return baskets, shops, pa.table({"items": baskets, "shop": shops})


@pytest.mark.parametrize("by", [None, "shop"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"only": "closed"},
        {"only": "maximal"},
        {"include": ["i1"]},
        {"include": ["i0", "i2"], "only": "maximal"},
    ],
)
def test_runs_without_subsets_and_with_segments_give_the_true_rules(mined, options, by):
    baskets, shops, table = segmented(5)
    run = mined(table, keep="shop", min_count=2, by=by, **options)
    for shop in set(shops) if by else [None]:
        own = [basket for basket, at in zip(baskets, shops, strict=True) if not by or at == shop]
        expected = {
            (left, right): values
            for (left, right), values in brute_rules(own, 2, "0.5").items()
            if set(options.get("include", ())) <= {*left, *right}
        }
        assert expected
        assert listed(run.rules(segment=(shop or "") if by else None)) == floats(expected)


def test_a_recount_refuses_changed_data(memory, mined):
    run = mined("abc abc ab", min_count=2, only="maximal")
    memory.load([["a"]], name="baskets", append=True)
    with pytest.raises(sqlfim.ConflictError, match="has changed"):
        run.rules()


def test_a_recount_refuses_too_many_subsets(mined):
    run = mined([list(range(28))], min_count=1, only="maximal")
    with pytest.raises(sqlfim.LimitError, match="--max-size"):
        run.rules()


def test_the_views_hold_the_rules_with_one_consequent(memory, mined):
    run = mined(segmented(2)[2], keep="shop", min_count=2, by="shop")
    rules = run.rules(min_confidence=0, max_consequent=1)
    view = memory.sql("FROM sqlfim.latest_rules")
    assert (view.columns, view.types) == (rules.columns, rules.types)
    assert sorted(map(repr, view.fetchall())) == sorted(map(repr, rules.fetchall())) != []
    mined("ab ab", min_count=1, only="closed")
    assert memory.sql("FROM sqlfim.latest_rules").fetchall() == []


def test_keys_that_clash_are_made_again(mined, monkeypatch):
    real = family.step

    def weak_at_first(name, **arguments):
        query = real(name, **arguments)
        if arguments.get("salt") != "0":
            return query
        text = query.text.replace("|| item))", "|| item) % 2)")
        assert text != query.text
        return Sql(text, query.values, query.tables, query.step)

    monkeypatch.setattr(family, "step", weak_at_first)
    baskets = random_baskets(random.Random(0))
    assert listed(mined(baskets, min_count=3).rules()) == floats(brute_rules(baskets, 3, "0.5"))
