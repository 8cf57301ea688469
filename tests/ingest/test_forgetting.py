"""`forget` and `baskets`, against a plain list of baskets."""

import random
from collections import Counter
from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from oracle import brute_force, counts

import sqlfim
from sqlfim import DataWarning, NotFoundError, ParameterError
from sqlfim.store import pool
from sqlfim.store.datasets import Dataset

START = datetime(2024, 1, 1)


def orders(rng, day, size=30):
    """One day's rows. The items drift, so that some leave the dataset for good."""
    return [
        {"order": f"{day}-{n}", "item": str(item), "at": START + timedelta(day), "shop": n % 3}
        | {"price": rng.randrange(-4, 20) / 4}
        for n in range(size)
        for item in {*rng.sample(range(4), rng.randint(1, 2)), rng.randrange(10, 50) + 20 * day}
    ]


def by_order(rows):
    baskets = {}
    for row in rows:
        baskets.setdefault(row["order"], {})[row["item"]] = row["price"]
    return baskets


@pytest.fixture
def small_pool(monkeypatch):
    monkeypatch.setattr(pool, "POOL_FROM", 50)
    monkeypatch.setattr(pool, "POOL_SIZE", 30)


@pytest.mark.parametrize("seed", range(2))
def test_appending_and_forgetting_agree_with_a_list(seed, small_pool):
    rng, rows = random.Random(seed), []
    with sqlfim.connect() as db:
        for day in range(7):
            rows += (new := orders(rng, day))
            first = {"time": "at", "keep": "shop", "value": "price"} if day == 0 else {}
            db.load(new, "shop", append=True, basket="order", item="item", **first)
            before = Dataset.named(db.store, "shop")
            if rng.random() < 0.5:
                days = rng.randint(1, 3)
                done = db.forget(older_than=f"{days}d")
                rows = [row for row in rows if row["at"] >= START + timedelta(day - days)]
            else:
                done = db.forget(where=f"shop = {(shop := rng.randrange(4))}")
                rows = [row for row in rows if row["shop"] != shop]
            baskets, dataset = by_order(rows), Dataset.named(db.store, "shop")
            held = Counter(item for basket in baskets.values() for item in basket)
            assert (dataset.baskets, dataset.items) == (len(baskets), len(held))
            assert dataset.longest_basket == max(map(len, baskets.values()))
            assert done.removed == before.baskets - len(baskets)
            assert dataset.version == before.version + bool(done.removed)
            assert dict(db.sql("SELECT item, count FROM sqlfim.items").fetchall()) == held
            stored = db.sql("SELECT basket, items, item_values FROM sqlfim.baskets").fetchall()
            assert {key: dict(zip(*lists, strict=True)) for key, *lists in stored} == baskets
            places = "SELECT estimated_size FROM duckdb_tables() WHERE table_name = 'baskets_1'"
            assert len(baskets) >= 0.8 * db.sql(places).fetchall()[0][0]
            if dataset.pool_rate:
                pooled = f"SELECT * EXCLUDE (ticket) FROM {dataset.pool_rows.text}"
                assert not db.sql(f"{pooled} EXCEPT ALL {dataset.rows.nested}").fetchall()
        assert counts(db.mine(min_count=2).itemsets()) == brute_force(baskets.values(), 2)


def test_the_pool_stays_uniform_and_certified_runs_close(monkeypatch):
    monkeypatch.setattr(pool, "POOL_FROM", 50_000)
    monkeypatch.setattr(pool, "POOL_SIZE", 25_000)
    size = 20_000

    def night(day):
        # Each night has an item of its own, so a pool that favours any night misjudges supports.
        items = [[f"day {day}", "tea"][: 1 + n % 2] for n in range(size)]
        return pa.table({"items": items, "at": [START + timedelta(day)] * size})

    with sqlfim.connect() as db:
        for day in range(7):
            db.load(night(day), "shop", append=True, item="items", time="at")
            dataset = db.forget(older_than="3d").dataset
        nights = db.sql(f"SELECT count(*) FROM {dataset.pool_rows.text} GROUP BY kept.at")
        expected = dataset.pool_rate * size
        assert [abs(n - expected) < 4 * expected**0.5 for (n,) in nights.fetchall()] == [True] * 4
        # At 20% and ε = 0.3, all from 20% up must be found, and nothing under 14%.
        frequent = {("tea",), *((f"day {day}",) for day in range(3, 7))}
        for seed in range(3):
            run = db.mine(min_support=0.2, epsilon=0.3, seed=seed)
            assert (run.method, counts(run.itemsets()).keys()) == ("certified", frequent)


def test_earlier_runs_stay_and_numbers_are_not_reused(db):
    table = pa.table({"items": [["a", "b"], ["a"], ["c"]], "n": [1, 2, 3]})
    db.load(table, "shop", item="items", keep="n")
    run = db.mine(min_count=1)
    before = counts(run.itemsets())
    db.forget(where="n > 1")
    assert counts(run.itemsets()) == before
    db.load(table[2:], append=True, item="items")
    assert db.baskets().select("basket, items").fetchall() == [("1", ["a", "b"]), ("4", ["c"])]
    assert db.forget(where="true").baskets == 0
    assert db.load(table, append=True, item="items").baskets == 3


def test_a_failed_forget_changes_nothing(db):
    db.load(orders(random.Random(1), 0), basket="order", item="item", keep="shop")
    before = db.baskets().fetchall(), db.sql("FROM sqlfim.items ORDER BY ALL").fetchall()

    def interrupt(step):
        if step.step == "store/held_items":
            raise KeyboardInterrupt

    db.store.trace = interrupt
    with pytest.raises(KeyboardInterrupt):
        db.forget(where="shop > 0")
    assert (db.baskets().fetchall(), db.sql("FROM sqlfim.items ORDER BY ALL").fetchall()) == before


@pytest.fixture(scope="module")
def shop():
    rows = [row for day in range(5) for row in orders(random.Random(day), day)]
    rows += [
        {"order": "typo", "item": "1", "at": datetime(2042, 1, 1), "shop": 9, "price": 1.0},
        {"order": "blank", "item": "1", "at": None, "shop": 9, "price": 2.0},
    ]
    for row in rows:
        row |= {"title": f"product {row['item']}", "aisle": f"ends in {row['item'][-1]}"}
    about = {"value": "price", "item_name": "title", "category": "aisle"}
    with sqlfim.load(rows, basket="order", item="item", time="at", keep="shop", **about) as db:
        yield db, rows


def days(first, count, apart=1):
    return [first + timedelta(apart * day) for day in range(count)]


@pytest.mark.parametrize(
    ("times", "strays", "age"),
    [
        (days(START, 1), [datetime(2942, 1, 1)], 365),
        (days(START, 2), [datetime(2025, 6, 1)], 365),
        (days(START, 400), [datetime(2025, 11, 1)], 365),
        ([START] * 20, [datetime(2024, 11, 1)], 7),
        ([datetime(1970, 1, 1), *days(START, 5)], [datetime(2026, 1, 1), datetime(2942, 1, 1)], 2),
        (days(START, 5), days(datetime(2942, 1, 1), 30), 2),
        # These are no strays: trade that goes on after a real gap, and sparse trade.
        ([*days(START, 30), *days(datetime(2025, 6, 1), 11)], [], 365),
        (days(START, 12, apart=45), [], 100),
    ],
)
def test_a_mistyped_time_does_not_age_the_other_baskets(db, times, strays, age):
    db.load([{"items": ["a"], "at": at} for at in (*times, *strays, None)], item="items", time="at")
    done = db.forget(older_than=f"{age}d")
    recent = [at for at in times if at >= times[-1] - timedelta(age)]
    assert [at for *_, at in db.baskets().fetchall()] == [*recent, *strays, None]
    assert any("may be mistyped" in note for note in done.notes) == bool(strays)


def test_a_condition_that_matches_nothing_says_so(shop):
    with pytest.warns(DataWarning, match="No basket passes --where. 'shop' runs from 0 to 9"):
        assert shop[0].forget(where="shop = 10").removed == 0


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"older_than": 365},
        {"where": "true", "older_than": "1d"},
        *({"where": where} for where in ("land = 1", "2024-01-31", "shop", "shop = 1 or 2")),
    ],
)
def test_refusals(shop, options):
    with pytest.raises(ParameterError):
        shop[0].forget(**options)


def test_the_baskets_behind_an_itemset(shop):
    db, rows = shop
    baskets = by_order(row for row in rows if row["shop"] < 2)
    rare = db.sql("SELECT label FROM sqlfim_store.items WHERE code >= 64").fetchall()[:3]
    for wanted in (["0", "1"], *map(list, rare), ["2", *rare[0]]):
        typed = [f"Product {wanted[0]}", *wanted[1:]]
        found = db.baskets(contains=typed, where="shop < 2").select("basket, items, names, value")
        assert found.fetchall() == [
            (key, sorted(held), [f"product {item}" for item in sorted(held)], sum(held.values()))
            for key, held in baskets.items()
            if held.keys() >= {*wanted}
        ]
    in_aisle = [(key,) for key, held in baskets.items() if any(x.endswith("7") for x in held)]
    found = db.baskets(contains="aisle=ends in 7", where="shop < 2")
    assert found.select("basket").fetchall() == in_aisle
    assert db.baskets(contains="Ends in 7", where="shop < 2").fetchall() == found.fetchall()
    assert found.columns == ["basket", "items", "names", "value", "at", "shop"]
    with pytest.raises(NotFoundError, match="Did you mean"):
        db.baskets(contains="prodcut 1")


def test_the_condition_of_a_listing_is_evaluated_once(shop):
    found = shop[0].baskets(where="random() < 0.5")
    assert found.fetchall() == found.limit(1000).fetchall()
    assert found.summary().startswith(f"{len(found)} of the 152")


def test_a_nightly_glob_brings_back_nothing_and_remembers_its_options(db, tmp_path):
    def night(day, **options):
        rows = f"{day},tea,2024-01-0{day},2\n{day},post,2024-01-0{day},5\n"
        (tmp_path / f"{day}.csv").write_text("order_id,item,date,price\n" + rows)
        db.load(tmp_path / "*.csv", "shop", append=True, **options)
        db.forget(older_than="1d")

    night(1, time="date", value="price", where="item <> 'post'")
    for day in range(2, 6):
        night(day)
    left = db.baskets().select("basket, items, value").fetchall()
    assert left == [("4", ["tea"], 2), ("5", ["tea"], 2)]
    db.drop(dataset="shop")
    assert not db.sql("FROM sqlfim_store.known_files").fetchall()


def test_a_stream_leaves_out_rows_too(db):
    stream = db.stream("till", min_support=0.5, window=10, where="quantity > 0")
    rows = pa.table({"order_id": [1, 1, 2, 3], "item": [*"abba"], "quantity": [1, -1, -1, 1]})
    stream.feed(rows)
    assert counts(stream.itemsets()) == {("a",): 2}
