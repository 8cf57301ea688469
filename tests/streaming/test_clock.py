"""A window that is a duration, given stray times and real gaps."""

import random
from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from oracle import brute_force, counts, random_baskets

import sqlfim
from sqlfim.streaming import exact

START, YEARS_ON = datetime(2024, 1, 1), 18 * 365 * 24


def timed(baskets, hours):
    return pa.table({"items": baskets, "at": [START + timedelta(hours=hour) for hour in hours]})


def same(item, hours):
    return timed([[item]] * len(hours), hours)


@pytest.fixture
def week(db):
    return db.stream("s", min_support=0.1, window="7d", time="at")


def test_a_stray_time_leaves_the_window_where_it_is(week):
    week.push(same("a", range(100)))
    with pytest.warns(sqlfim.DataWarning, match="far ahead"):
        week.push(same("a", [YEARS_ON]))
    assert counts(week.itemsets()) == {("a",): 100}
    assert "Not counted yet: 1 basket far ahead of the window, from 2041" in week.summary()
    assert week.push(same("b", range(100, 150))).late == 0
    assert counts(week.itemsets()) == {("a",): 100, ("b",): 50}


@pytest.mark.parametrize(("earlier", "strays"), [(100, 2), (100, 20), (0, 1), (0, 3)])
def test_the_window_comes_back_from_a_run_of_strays_with_nothing_lost(path, earlier, strays):
    pushes = [same("a", range(earlier)), same("x", [YEARS_ON] * strays)]
    pushes += [same("b", range(first, first + 10)) for first in (100, 110, 120)]
    for rows in filter(len, pushes):
        with sqlfim.connect(path) as db:
            db.stream("s", min_support=0.1, window="7d", time="at").push(rows)
    with sqlfim.connect(path) as db:
        assert counts(db.stream("s").itemsets()) == brute_force(["a"] * earlier + ["b"] * 30, 2)
        assert db.sql("SELECT late FROM sqlfim.streams").fetchall() == [(0,)]


def test_the_window_comes_back_from_strays_of_two_different_years(week):
    week.push(same("a", range(100)))
    week.push(same("x", [YEARS_ON] * 2 + [10 * YEARS_ON] * 2))
    week.push(same("b", range(100, 130)))
    assert counts(week.itemsets()) == {("a",): 100, ("b",): 30}


@pytest.mark.parametrize("strays", [12, 1200])
def test_no_number_of_strays_holds_the_window_in_the_future(week, strays):
    week.push(same("x", [10 * YEARS_ON] * strays))
    week.push(same("b", range(30)))
    assert counts(week.itemsets()) == {("b",): 30}


def test_a_real_gap_moves_the_window_and_counts_its_first_basket(week):
    week.push(same("a", range(100)))
    week.push(same("b", [1000]))
    week.push(same("b", [1001]))
    assert counts(week.itemsets()) == {("b",): 2}
    assert week.push(same("a", [99])).late == 1
    assert counts(week.itemsets()) == {("b",): 2}


@pytest.mark.parametrize(("small", "batch_size"), [(0, 12), (2000, 5)])
def test_every_answer_is_exact_among_strays_and_gaps(db, monkeypatch, small, batch_size):
    monkeypatch.setattr(exact, "SMALL_WINDOW", small)
    rng = random.Random(batch_size)
    baskets = random_baskets(rng, 480, longest=4)
    true_hours = [at + 900 * (at > 331) for at in range(480)]
    # The nearer strays are reached in the end, and count from then on.
    errors = {at: rng.choice([130, 130, YEARS_ON]) for at in range(23, 300, 14)}
    hours = [hour + errors.get(at, 0) for at, hour in enumerate(true_hours)]
    stream = db.stream("s", min_support=0.1, window="100h", time="at")
    for end in range(60, 481, 60):
        stream.feed(timed(baskets, hours)[end - 60 : end], batch_size=batch_size)
        now = true_hours[end - 1]
        window = [baskets[at] for at in range(end) if now - 100 < hours[at] <= now]
        assert counts(stream.itemsets()) == brute_force(window, -(-len(window) // 10))
        assert stream.extent.baskets == len(window)
