"""Input that has a second reading: it is read rightly, or refused."""

from datetime import datetime

import pandas as pd
import pytest
from oracle import counts

import sqlfim


def orders(tmp_path, *times):
    file = tmp_path / "orders.csv"
    file.write_text("order,item,day\n" + "".join(f"{n},i{n},{t}\n" for n, t in enumerate(times)))
    return file


def kept_times(db):
    query = "SELECT kept['day']::TIMESTAMP FROM sqlfim.baskets ORDER BY basket"
    return [time for (time,) in db.sql(query).fetchall()]


@pytest.mark.parametrize(
    ("pattern", "doubtful"),
    [("%Y%m%d%H", True), ("%Y%m%d%H%M", True), ("%Y%m%d%H%M%S", False), ("%y-%m-%d", True)],
)
def test_year_first_times_are_not_taken_for_others(db, tmp_path, pattern, doubtful):
    times = [datetime(2024, 1, 15), datetime(2024, 12, 13)]
    file = orders(tmp_path, *(time.strftime(pattern) for time in times))
    if doubtful:
        with pytest.raises(sqlfim.InputError, match=f"(?s)two ways.*{pattern}"):
            db.load(file, time="day")
    db.load(file, time="day", time_format=pattern if doubtful else None)
    assert kept_times(db) == times


@pytest.mark.parametrize(
    "pattern", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y %H:%M", "%Y/%m/%d", "%d %b %Y"]
)
def test_kept_dates_compare_as_dates(db, tmp_path, pattern):
    days = [datetime(2024, 1, 31), datetime(2024, 2, 1), datetime(2024, 3, 15)]
    db.load(orders(tmp_path, *(day.strftime(pattern) for day in days)), keep="day")
    run = db.mine(min_count=1, where="day >= '2024-02-01'")
    assert counts(run.itemsets()) == {("i1",): 1, ("i2",): 1}


def test_kept_dates_in_doubt_ask_for_their_format(db, tmp_path):
    file = orders(tmp_path, "01/02/2024", "03/04/2024")
    with pytest.raises(sqlfim.InputError, match="day or month first"):
        db.load(file, keep="day")
    db.load(file, keep="day", time_format="day-first")
    assert kept_times(db) == [datetime(2024, 2, 1), datetime(2024, 4, 3)]


def test_a_grouped_series_keeps_its_ids(db):
    rows = pd.DataFrame({"order": [536, 777, 536], "item": ["a", "b", "c"]})
    db.load(rows.groupby("order")["item"].apply(list), name="orders")
    stored = db.sql("SELECT basket, items FROM sqlfim.baskets ORDER BY basket").fetchall()
    assert stored == [("536", ["a", "c"]), ("777", ["b"])]


@pytest.mark.parametrize(
    "rows",
    [
        [[1, 0, 1], [1, 1, 0]],
        [[True, True], [False, True]],
    ],
)
def test_rows_of_flags_are_not_baskets_of_0_and_1(db, rows):
    with pytest.raises(sqlfim.InputError, match="only flags"):
        db.load(rows, name="flags")


@pytest.mark.parametrize("ids_first", [True, False])
def test_numbered_baskets_and_ids_do_not_clash(db, ids_first):
    with_ids = pd.DataFrame({"order": [2, 3], "item": ["a", "b"]})
    first, second = [with_ids, [["x"], ["y"]]][:: 1 if ids_first else -1]
    db.load(first, name="orders")
    with pytest.raises(sqlfim.ConflictError, match="already has the basket"):
        db.load(second, name="orders", append=True)
