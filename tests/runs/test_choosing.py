"""A run's baskets are chosen once, and its segments are what `--by` says."""

from datetime import date

import pyarrow as pa
import pytest
from oracle import brute_force, counts

import sqlfim
from sqlfim.store import pool

#: Both shops have as many baskets, so totals cannot tell them apart.
NORTH, SOUTH = [["a", "b"], ["a", "b"], ["a"]], [["a", "b"], ["b"], ["b", "c"]]
CHOSEN = "shop IN (SELECT shop FROM chosen)"


def load(db, baskets, **kept):
    table = pa.table({"items": baskets, **kept})
    db.load(table, name="data", layout="list", item="items", keep=list(kept), replace=True)


def choose(db, shop):
    db.store.duckdb.execute("CREATE OR REPLACE TABLE chosen AS SELECT ? AS shop", [shop])


def as_from_format_1(db):
    db.store.duckdb.execute("UPDATE sqlfim_store.runs SET fingerprint = NULL")


@pytest.fixture
def shops(memory):
    load(memory, NORTH + SOUTH, shop=["north"] * 3 + ["south"] * 3)
    choose(memory, "north")
    return memory


def rules(run):
    return run.rules().select("antecedent, consequent, support, confidence").fetchall()


@pytest.mark.parametrize("options", [{"only": "maximal"}, {"include": "a"}])
def test_a_recount_gives_the_same_or_is_refused(shops, options):
    run = shops.mine("data", min_count=1, where=CHOSEN, **options)
    expected = [(["b"], ["a"], 2 / 3, 1), (["a"], ["b"], 2 / 3, 2 / 3)]
    assert sorted(rules(shops.run(run.id)), reverse=True) == expected
    for shop in ("south", "nowhere"):
        choose(shops, shop)
        with pytest.raises(sqlfim.ConflictError, match="--where may no longer choose"):
            rules(shops.run(run.id))
    choose(shops, "north")
    assert sorted(rules(shops.run(run.id)), reverse=True) == expected


def test_a_resume_and_an_evaluation_give_the_same_or_are_refused(shops, stopping):
    sampled = shops.mine("data", min_count=1, where=CHOSEN, method="relaxed", sample_size=2)
    with stopping():
        shops.mine("data", min_count=1, where=CHOSEN)
    choose(shops, "south")
    for again in (shops.resume, lambda: shops.evaluate(sampled)):
        with pytest.raises(sqlfim.ConflictError, match="--where may no longer choose"):
            again()
    choose(shops, "north")
    assert counts(shops.resume().itemsets()) == brute_force(NORTH, 1)
    assert shops.evaluate(sampled).select("frequent_itemsets").fetchall() == [(3,)]


@pytest.mark.parametrize(
    "options",
    [
        {"where": "random() < 0.5"},
        {"by": "random() < 0.5"},
        {"where": "random() < 0.5", "method": "relaxed", "sample_size": 100, "verify": True},
    ],
)
def test_chance_is_taken_once(memory, options):
    load(memory, [["a"]] * 5000, shop=["north"] * 5000)
    for _ in range(3):
        run = memory.mine("data", min_support=0.5, **options)
        assert {support for (support,) in run.itemsets().select("support").fetchall()} == {1}


def test_a_pooled_sample_is_of_the_very_baskets_chosen(memory, monkeypatch):
    monkeypatch.setattr(pool, "POOL_FROM", 20_000)
    monkeypatch.setattr(pool, "POOL_SIZE", 10_000)
    load(memory, [["a"], ["b"]] * 30_000, shop=["north", "south"] * 30_000)
    choose(memory, "north")

    def change_table(traced):
        if "FROM chosen" in traced.sql:
            choose(memory, "south")

    memory.store.trace = change_table
    run = memory.mine("data", min_support=0.3, epsilon=0.3, where=CHOSEN, seed=1)
    memory.store.trace = None
    assert (run.method, counts(run.itemsets())) == ("certified", {("a",): 30_000})


@pytest.mark.parametrize(
    ("where", "steady"),
    [
        ("shop = 'north'", True),
        ("shop <> 'select from now()' AND extract(year FROM DATE '2024-01-01') > 0", True),
        (CHOSEN, False),
        ("random() < 2", False),
        ("now() > DATE '2000-01-01'", False),
        ("current_date > DATE '2000-01-01'", False),
    ],
)
def test_a_run_of_format_1_is_recounted_only_if_its_condition_is_steady(shops, where, steady):
    run = shops.mine("data", min_count=1, where=where, only="maximal")
    before = rules(run)
    as_from_format_1(shops)
    if steady:
        assert rules(shops.run(run.id)) == before != []
    else:
        with pytest.raises(sqlfim.ConflictError, match="--where may no longer choose"):
            rules(shops.run(run.id))


def test_a_run_of_format_1_keeps_the_order_of_its_segments(memory):
    """It sorted them as text, so 10 came before 9."""
    load(memory, NORTH * 2 + SOUTH * 2, size=[9] * 6 + [10] * 6)
    run = memory.mine("data", min_count=2, by="size", only="maximal")
    before = run.rules().fetchall()
    as_from_format_1(memory)
    for table in ("roots", "itemsets"):
        memory.store.duckdb.execute(
            f"UPDATE sqlfim_store.{table} SET root = 1 - root WHERE run_id = {run.id}"
        )
    assert sorted(memory.run(run.id).rules().fetchall(), key=str) == sorted(before, key=str)


def test_a_dataset_of_the_same_size_may_be_another(shops):
    run = shops.mine("data", min_count=1, only="maximal")
    shops.forget("data", where="shop = 'south'")
    more = pa.table({"items": NORTH, "shop": ["north"] * 3})
    shops.load(more, name="data", layout="list", item="items", keep="shop", append=True)
    with pytest.raises(sqlfim.ConflictError, match="has changed"):
        run.rules()


def test_against_needs_the_same_baskets(shops):
    asked = {"min_support": 0.5, "method": "relaxed", "sample_size": 2}
    shops.load(NORTH + SOUTH, name="twin", replace=True)
    twin = shops.mine("twin", min_count=1)
    with pytest.raises(sqlfim.ParameterError, match="same baskets"):
        shops.evaluate(shops.mine("data", **asked), against=twin.id)
    with pytest.raises(sqlfim.ParameterError, match="same baskets"):
        shops.oracle("data", min_support=0.5, against=twin.id)

    north = shops.mine("data", min_count=1, where=CHOSEN)
    sampled = shops.mine("data", where=CHOSEN, **asked)
    assert shops.evaluate(sampled, against=north).fetchall() == shops.evaluate(sampled).fetchall()
    choose(shops, "south")
    with pytest.raises(sqlfim.ParameterError, match="same baskets"):
        shops.evaluate(shops.mine("data", where=CHOSEN, **asked), against=north)


def segments(run):
    return run.segments().select("segment, baskets").fetchall()


def test_segments_by_expressions_and_by_several(memory):
    days = [date(2024, month, 1) for month in (10, 10, 2, 2, 2, 2)]
    shops = ["x", "x", "x", "a, b", "NULL", None]
    load(memory, NORTH + SOUTH, day=days, shop=shops, price=[1.0, 1.0, 1.5, 10.0, 10.0, 2.0])
    run = memory.mine("data", min_count=1, by="month(Day)")
    assert segments(run) == [("2", 4), ("10", 2)]
    assert counts(run.itemsets(segment="10")) == brute_force(NORTH[:2], 1)
    by_price = memory.mine("data", min_count=1, by="price")
    assert segments(by_price) == [("1", 2), ("1.5", 1), ("2", 1), ("10", 2)]
    run = memory.mine("data", min_count=1, by=["shop", "quarter(day)"])
    names = ['"NULL", 1', '"a, b", 1', "x, 1", "x, 4", "NULL, 1"]
    assert segments(run) == list(zip(names, [1, 1, 1, 2, 1], strict=True))
    assert counts(run.itemsets(segment="x, 4")) == brute_force(NORTH[:2], 1)


def test_small_segments_are_left_out_and_named(memory):
    load(memory, [["a"]] * 39, shop=["large"] * 20 + ["small"] * 19)
    with pytest.warns(sqlfim.DataWarning, match=r"\('small'\), with fewer than 20 baskets"):
        run = memory.mine("data", min_support=0.1, by="shop")
    assert run.segments().fetchall() == [("large", 20, 1, False), ("small", 19, 0, True)]
    assert "in 1 of their 2 segments" in run.summary()
    with pytest.raises(sqlfim.ConflictError, match="19 baskets, and --min-baskets was 20"):
        run.itemsets(segment="small")
    assert len(memory.mine("data", min_support=0.1, by="shop", min_baskets=1).itemsets()) == 2
    with pytest.raises(sqlfim.ParameterError, match="the largest has 20"):
        memory.mine("data", min_count=2, by="shop", min_baskets=21)


def test_no_scratch_table_outlasts_its_run(shops):
    shops.mine("data", min_count=1, where=CHOSEN, by="shop")
    shops.evaluate(shops.mine("data", min_count=1, where=CHOSEN, method="relaxed", sample_size=2))
    assert shops.sql("FROM duckdb_tables() WHERE temporary").fetchall() == []
