"""Kept columns, their types, and the views that show them."""

import subprocess
import sys
from datetime import date, datetime

import duckdb
import pyarrow as pa
import pytest

from sqlfim.store import pool
from sqlfim.store.forgetting import remove_baskets


def table(values):
    return pa.table({"items": [["a"]] * len(values), "x": values})


def kept(db, name):
    return [value for (value,) in db.baskets(name).select("x").fetchall()]


@pytest.mark.parametrize(
    ("first", "last", "stored"),
    [
        ("1", "2.50", (1.0, 2.5)),
        ("1.10", "1.A", ("1.10", "1.A")),
        ("TRUE", "maybe", ("TRUE", "maybe")),
        ("", "7", (None, 7)),
        ("XL", "2.50", ("XL", "2.50")),
        ("9007199254740993", "0.5", ("9007199254740993", "0.5")),
        ("2024-01-31", "2024-01-31T10:00+01:00", (datetime(2024, 1, 31), datetime(2024, 1, 31, 9))),
    ],
)
def test_the_last_value_has_its_say_in_the_type(load, memory, small_batches, first, last, stored):
    rows = "".join(f"{n},a,{first if n < 200 else last}\n" for n in range(201))
    load("order,item,x\n" + rows, keep="x")
    assert kept(memory, "data") == [stored[0]] * 200 + [stored[1]]


def test_a_time_and_a_text_do_not_settle_a_third_column(load, memory, small_batches):
    rows = "".join(f"{n},a,2024-01-31,North,{1 if n < 200 else 2.5}\n" for n in range(201))
    load(
        "order,item,day,shop,x\n" + rows,
        basket="order",
        item="item",
        time="day",
        keep=["shop", "x"],
    )
    assert kept(memory, "data") == [1.0] * 200 + [2.5]


@pytest.mark.parametrize(
    ("first", "later", "stored"),
    [
        (None, 5, [None, 5]),
        (5, None, [5, None]),
        (1, 2.5, [1.0, 2.5]),
        (3.0, "XL", ["3", "XL"]),
        ("XL", 3.0, ["XL", "3"]),
        (2**53 + 1, 0.5, ["9007199254740993", "0.5"]),
        (date(2024, 1, 1), "2024-01-02 10:00", [datetime(2024, 1, 1), datetime(2024, 1, 2, 10)]),
    ],
)
def test_an_append_widens_the_type(memory, monkeypatch, first, later, stored):
    monkeypatch.setattr(pool, "POOL_FROM", 0)
    memory.load(table([first]), "wide", replace=True, item="items", keep="x")
    dataset = memory.load(table([later]), "wide", append=True, item="items").dataset
    assert kept(memory, "wide") == stored
    pooled = memory.sql(f"SELECT kept.x FROM {dataset.pool_rows.text} ORDER BY position")
    assert [value for (value,) in pooled.fetchall()] == stored


def test_a_type_widens_in_the_transaction_that_removed_a_basket(db):
    dataset = db.load(table(range(10)), "wide", item="items", keep="x").dataset
    with db.store.transaction():
        remove_baskets(db.store, dataset, pa.table({"position": [9]}))
        db.load(table([0.5]), append=True, item="items")
    assert kept(db, "wide") == [*range(9), 0.5]


def test_one_number_is_one_segment(load, memory):
    load("order,item,x\n1,a,1\n2,a,1.0\n3,a,1.00\n", keep="x")
    run = memory.mine("data", min_count=1, by="x", min_baskets=1)
    assert run.itemsets().select("segment, count").fetchall() == [("1", 3)]


def test_awkward_names_stay_text(db, path):
    names = ["day", "Day", "it's $x", 'a"b', "value"]
    rows = [{"items": ["tea"], **{name: place for place, name in enumerate(names)}}]
    db.load(rows, "o'neil $rows", item="items", keep=names)
    db.load([["rum"]], "other")
    assert db.baskets("o'neil $rows").fetchall() == [("1", ["tea"], None, None, 0, 1, 2, 3, 4)]
    db.drop(dataset="other")
    db.close()
    with duckdb.connect(path) as plain:
        assert plain.sql("SELECT dataset, items, kept FROM sqlfim.baskets").fetchall() == [
            ("o'neil $rows", ["tea"], {name: str(place) for place, name in enumerate(names)})
        ]


def test_the_view_reads_only_the_dataset_asked_for(db):
    db.load([["a"]], "wanted")
    db.load([["b"]], "other")
    plan = db.sql("EXPLAIN FROM sqlfim.baskets WHERE dataset = 'wanted'").fetchall()[0][1]
    assert ("baskets_1" in plan, "baskets_2" in plan) == (True, False)


def test_times_are_utc_in_any_zone(monkeypatch):
    script = """if True:
        import sqlfim
        rows = [{"items": ["a"], "t": f"2024-01-01 {hour:02}:00:00"} for hour in range(24)]
        for time in ("TIMESTAMPTZ '2024-01-01 20:00:00Z'", "'2024-01-01 21:00:00+01:00'"):
            whole = sqlfim.load(rows, item="items", time="t")
            part = sqlfim.load(rows, item="items", where=f"t >= {time}")
            print(whole.mine(min_count=1, where=f"t >= {time}").baskets, len(part.baskets()))
    """
    monkeypatch.setenv("TZ", "America/New_York")
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["4"] * 4
