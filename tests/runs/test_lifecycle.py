"""Runs with odd but ordinary options, runs that are stopped, and runs with no threshold."""

import random
from fractions import Fraction

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from oracle import brute_force, counts, random_baskets
from typer.testing import CliRunner

import sqlfim
from sqlfim.cli.main import app
from sqlfim.store.faults import translated

BASKETS = random_baskets(random.Random(1), 200)
ELEVEN = [["a", "b"]] * 5 + [["a"]] + [["c"]] * 4 + [["d"]]


@pytest.fixture
def shop(memory):
    memory.load(BASKETS, name="shop", replace=True)
    return memory


def command(*arguments):
    done = CliRunner().invoke(app, list(map(str, arguments)))
    assert done.exit_code == 0, done.exception
    return done


def test_a_sample_may_be_much_of_a_small_dataset(shop, stopping):
    options = {"min_support": 0.2, "method": "relaxed", "sample_size": 50, "seed": 1}
    run = shop.mine("shop", **options)
    assert (run.method, run.sample_size) == ("relaxed", 50)
    with stopping():
        shop.mine("shop", **options)
    assert counts(shop.resume().itemsets()) == counts(run.itemsets())
    assert shop.oracle("shop", min_support=0.2, epsilon=0.5).summary().startswith("The smallest")


def test_numpy_numbers_are_numbers(memory):
    memory.load([[1, 2], [1, 2], [3]], name="numbers")
    one, two = np.int64(1), np.int32(2)
    run = memory.mine("numbers", min_count=two, max_size=two, include=np.array([1]), seed=one)
    assert counts(memory.run(np.int64(run.id)).itemsets()) == {("1",): 2, ("1", "2"): 2}
    assert len(memory.mine("numbers", top_k=one, min_size=two).itemsets()) == 3
    sampled = memory.mine("numbers", min_count=two, method="relaxed", sample_size=two, seed=one)
    exact = np.int64(memory.mine("numbers", min_count=one).id)
    assert len(memory.evaluate(np.int64(sampled.id), against=exact, limit=one)) == 1
    assert memory.generate(np.int64(5), 2024, seed=one).name == "2024"
    with pytest.raises(sqlfim.ParameterError, match="--run"):
        memory.run("latest")


@pytest.mark.parametrize("method", ["certified", "vista", "relaxed"])
@pytest.mark.parametrize(("support", "epsilon"), [(0.2, 1e-9), (1e-300, 0.1), (0.999999, 0.999999)])
def test_an_error_too_small_to_sample_is_mined_exactly(shop, method, support, epsilon):
    run = shop.mine("shop", min_support=support, epsilon=epsilon, method=method, delta=1e-12)
    if run.method == "exact":
        assert counts(run.itemsets()) == brute_force(BASKETS, support * 200)
    else:
        assert epsilon > 0.5


@pytest.mark.parametrize(("support", "epsilon"), [(0.2, 1e-9), (1e-300, 0.1), (0.2, 1e-300)])
def test_bounds_past_any_dataset_are_refused(shop, support, epsilon):
    with pytest.raises(sqlfim.ParameterError, match="--epsilon"):
        shop.bounds("shop", min_support=support, epsilon=epsilon)


def out_of_memory():
    with pytest.raises(sqlfim.LimitError) as raised, translated():
        raise duckdb.OutOfMemoryException("Out of Memory Error")
    return raised.value


@pytest.mark.parametrize("error", [sqlfim.StoreError("The disk is full."), out_of_memory()])
def test_a_passing_fault_leaves_a_run_that_can_be_resumed(shop, stopping, error):
    with stopping(error=error):
        shop.mine("shop", min_count=5)
    assert counts(shop.resume().itemsets()) == brute_force(BASKETS, 5)


def test_a_computed_threshold_keeps_its_boundary(memory, stopping):
    memory.load(ELEVEN, name="eleven")
    for support in (1 / 11, "1/11", Fraction(1, 11), np.float32(1 / 11)):
        run = memory.mine("eleven", min_support=support)
        assert counts(run.itemsets()) == brute_force(ELEVEN, 1)
    assert len(run.rules(min_confidence=5 / 6)) == 2

    # These read the threshold again from the stored run.
    with stopping():
        memory.mine("eleven", min_support=5 / 11, only="maximal")
    assert len(memory.resume().rules(min_confidence=5 / 6)) == 2
    sampled = memory.mine("eleven", min_support=1 / 11, method="relaxed", sample_size=3)
    assert memory.evaluate(sampled).select("frequent_itemsets").fetchall() == [(5,)]
    lowest = memory.profile("eleven", min_support=1 / 11).fetchall()[-1]
    assert lowest == (1 / 11, 1, 5, 1)


def test_the_command_line(path):
    with sqlfim.connect(path) as db:
        db.load(ELEVEN, name="eleven")
    rows = command("mine", path, "--min-support", "1/11").stdout.splitlines()[2:]
    assert [row.split("}")[0] for row in rows] == ["{a, b", "{a", "{b", "{c", "{d"]
    rules = command("rules", path, "--min-confidence", "5/6", "--format", "csv")
    assert len(rules.stdout.splitlines()) == 1 + 2
    top = command("mine", path, "--top-k", 1, "--min-size", 2)
    assert "3 itemsets (1 of 2 or more items)" in top.stderr
    assert len(top.stdout.splitlines()[2:]) == 1
    profile = command("profile", path)
    assert "just_below" not in profile.stdout
    assert profile.output.splitlines()[-1].startswith("Start with `sqlfim mine --min-support")


def combinations(run, **options):
    return len(run.itemsets(min_size=2, **options))


def test_no_threshold_gives_about_a_thousand_combinations(memory, stopping):
    baskets = random_baskets(random.Random(2), 3000, items=40)
    table = pa.table({"items": baskets, "shop": ["tiny"] * 3 + ["x", "y", "y"] * 999})
    memory.load(table, name="wide", layout="list", item="items", keep="shop")
    run = memory.mine("wide")
    assert 900 <= combinations(run) <= 1200
    chosen = run.summary().split("Chose --min-support ")[1].split(",")[0]
    assert counts(memory.mine("wide", min_support=chosen).itemsets()) == counts(run.itemsets())
    assert counts(run.itemsets()) == brute_force(baskets, run.min_support * 3000)
    assert 900 <= len(memory.mine("wide", min_size=3).itemsets(min_size=3)) <= 1200

    with stopping():
        memory.mine("wide", by="shop")
    by_shop = memory.resume()
    assert 700 <= max(combinations(by_shop, segment=shop) for shop in "xy") <= 1500
    assert "Chose --min-support" in by_shop.summary() and "('tiny')" in by_shop.summary()
    with pytest.raises(sqlfim.ParameterError, match="sampled run needs a --min-support"):
        memory.mine("wide", epsilon=0.1)


@pytest.mark.parametrize("length", [12, 40])
def test_no_threshold_stays_above_the_subsets_of_a_repeated_long_basket(mined, length):
    long = [f"i{item}" for item in range(length)]
    run = mined([long] * 3 + [["a", "b"]] * 5)
    assert counts(run.itemsets()) == {("a",): 5, ("b",): 5, ("a", "b"): 5}


@pytest.mark.parametrize(
    ("baskets", "expected"), [("ab ab ac", "a b ab"), ("ab", "a b ab"), ("a a b", "a"), ("a b", "")]
)
def test_no_threshold_on_a_few_baskets_lists_what_repeats(mined, baskets, expected):
    assert counts(mined(baskets).itemsets()).keys() == set(map(tuple, expected.split()))


def test_a_dataset_that_has_forgotten_everything_is_refused(memory):
    memory.load(ELEVEN, name="gone")
    memory.forget("gone", where="true")
    for work in (memory.mine, memory.profile):
        with pytest.raises(sqlfim.ConflictError, match="has no baskets"):
            work("gone")
