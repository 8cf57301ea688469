"""Settings, retries, limits, retention and the questions about a stream's past."""

import random
from datetime import datetime, timedelta

import pyarrow as pa
import pytest
from oracle import brute_force, counts, random_baskets
from typer.testing import CliRunner

import sqlfim
from sqlfim import ConflictError, NotFoundError, ParameterError
from sqlfim.cli.main import app
from sqlfim.streaming import labels

KINDS = [4, "adaptive", "cbsw"]


def stored(db, table):
    return db.sql(f"SELECT count(*) FROM sqlfim_store.stream_{table}").fetchall()[0][0]


def test_reopening_takes_the_same_settings_or_none_and_names_a_difference(path):
    with sqlfim.connect(path) as db:
        db.stream("s", min_support=0.5, window=2).push([["a"], ["a", "b"]])
        db.stream("s", min_support="50%", window="2", max_itemsets=9)
        with pytest.raises(
            ConflictError, match=r"--min-support is 0.5, not 0.4; --window is 2, not 7d"
        ):
            db.stream("s", min_support=0.4, window=timedelta(days=7))
        with pytest.raises(NotFoundError, match="no stream 't'"):
            db.stream("t")
    with sqlfim.connect(path, read_only=True) as db:
        assert counts(db.stream("s").itemsets()) == {("a",): 2}
        assert db.stream("s").history().fetchall() == [(1, ["a"], 1.0, None)]
        with pytest.raises(sqlfim.StoreError, match="reading only"):
            db.stream("s").push([["a"]])


@pytest.mark.parametrize(
    "options",
    [
        {"window": 0},
        {"window": "7 moons"},
        {"window": 2.5},
        {"window": 9, "history": 8},
        {"window": 9, "history": "1d"},
        {"max_size": 0},
        {"min_support": None, "window": 9},
    ],
)
def test_bad_settings_are_refused_and_make_no_stream(db, options):
    with pytest.raises(ParameterError):
        db.stream("s", **{"min_support": 0.1} | options)
    assert not db.sql("FROM sqlfim.streams").fetchall()


def test_a_batch_id_counts_once_and_results_are_snapshots(db):
    stream = db.stream("s", min_support=0.5, window=10)
    assert stream.push([["a"], ["a"]], batch_id=7).baskets == 2
    before, events = stream.itemsets(), stream.events()
    assert db.stream("s").push([["a"], ["a"]], batch_id=7).repeated == 2
    db.stream("s").push([["b"]] * 3, batch_id=8)
    assert stream.push([]).batches == 0
    stream.push([["b"]])  # this handle has not seen the other's batch
    assert counts(stream.itemsets()) == {("b",): 4}
    assert (counts(before), len(events)) == ({("a",): 2}, 1)


@pytest.mark.parametrize("window", KINDS)
def test_too_many_itemsets_are_skipped_while_the_baskets_commit(db, window):
    stream = db.stream("s", min_support=0.5, window=window)
    assert stream.push([list(range(28))] * 2).skipped == 1
    assert db.sql("SELECT baskets, skipped FROM sqlfim.streams").fetchall() == [(2, True)]
    assert "--max-itemsets" in stream.summary()
    assert not stream.push([["a"]] * 4).skipped
    assert set(counts(stream.itemsets())) == {("a",)}


def test_the_limit_can_be_raised_and_is_on_each_window_alone(db):
    baskets = [list("abcd")] * 30
    assert db.stream("s", min_support=0.5, window=4, max_itemsets=14).push(baskets).skipped
    stream = db.stream("s", max_itemsets=15)
    assert not stream.feed(baskets, batch_size=5).skipped
    assert len(stream.itemsets()) == 15


def test_baskets_events_and_labels_are_retained_within_bounds(db, monkeypatch):
    monkeypatch.setattr(labels, "CROWDED_FROM", 100)
    rng = random.Random(0)
    stream = db.stream("s", min_support=0.1, window=50, history=50, keep_events=20)
    for batch in range(12):
        baskets = [
            [f"{batch} {at}", *(f"{batch // 2}{item}" for item in basket)]
            for at, basket in enumerate(random_baskets(rng, 50))
        ]
        stream.push(baskets)
        assert counts(stream.itemsets()) == brute_force(baskets, 5)
    assert stored(db, "baskets") == 50
    assert stored(db, "items") < 300
    assert {batch for (batch,) in stream.events().select("batch").fetchall()} <= {11, 12}
    assert db.stream("s").history(1).fetchall()[0][2] == max(brute_force(baskets, 5).values()) / 50
    stream.drop()
    assert (
        sum(stored(db, table) for table in ("baskets", "items", "members", "answers", "events"))
        == 0
    )
    with pytest.raises(NotFoundError, match="dropped"):
        stream.push([["a"]])


def test_a_support_that_moves_by_half_is_an_event(db):
    stream = db.stream("s", min_support=0.2, window=10)
    stream.feed([["a"] * (at < n) for n in (4, 5, 6, 1) for at in range(10)], batch_size=10)
    events = stream.events().select("batch, event, support").fetchall()
    assert events == [(1, "entered", 0.4), (3, "changed", 0.6), (4, "left", 0.1)]


@pytest.mark.parametrize("window", [200, "adaptive"])
def test_trends_compare_the_present_with_the_earlier_history(db, window):
    stream = db.stream("s", min_support=0.5, window=window)
    stream.feed([["old", "ever"]] * 540 + [["new", "ever"]] * 260, batch_size=100)
    assert stream.trends().select("items, trend, support, earlier_support").fetchall() == [
        (["ever", "new"], "rising", 1, 0.1),
        (["new"], "rising", 1, 0.1),
        (["ever", "old"], "fading", 0, 0.9),
        (["old"], "fading", 0, 0.9),
    ]
    assert stream.trends(rare=0.05).select("trend").distinct().fetchall() == [("fading",)]
    history = stream.history().filter("items = ['new']").select("support").fetchall()
    assert history == [(0,)] * 5 + [(0.6,), (1,), (1,)]


def test_trends_go_on_where_a_few_earlier_baskets_have_too_many_itemsets(db):
    stream = db.stream("s", min_support=0.1, window=100, max_itemsets=500)
    long = [f"i{at}" for at in range(12)]
    stream.push([long] * 2 + [["old"]] * 18 + [["new"]] * 100)
    trends = stream.trends()
    assert trends.select("items, trend").fetchall() == [(["new"], "rising"), (["old"], "fading")]
    assert "20% or more" in trends.summary()


def test_history_of_chosen_itemsets_has_times_and_the_window_its_extent(db):
    days = [datetime(2024, 1, day) for day in (1, 1, 2, 2, 3, 3)]
    rows = pa.table({"items": [["a", "b"], ["a"], ["b"], ["c"], ["a", "b"], ["a"]], "at": days})
    for window, extent in (("2d", (4, days[2], days[5])), (5, (5, None, None))):
        stream = db.stream(str(window), min_support=0.5, window=window, time="at")
        stream.feed(rows, batch_size=2)
        history = stream.history(itemsets=[["b", "a"], "c"]).select("time, items, support")
        assert [row for row in history.fetchall() if row[2]] == [
            (days[0], ["a", "b"], 0.5),
            (days[2], ["c"], 0.5),
            (days[4], ["a", "b"], 0.5),
        ]
        assert stream.extent == extent
    with pytest.raises(NotFoundError, match="no item 'z'"):
        stream.history(itemsets=[["z"]])


def test_results_leave_no_table_behind(db):
    stream = db.stream("s", min_support=0.5, window=2)
    stream.feed([["a"]] * 2 + [["b"]] * 2, batch_size=2)
    assert [len(rows) for rows in (stream.events(), stream.trends(), stream.history())] == [3, 2, 2]
    assert not db.sql("FROM duckdb_tables() WHERE temporary").fetchall()


def test_where_is_remembered_and_what_only_a_dataset_holds_is_refused(db):
    rows = pa.table({"order": [1, 1, 2, 2], "item": ["a", "b", "a", "b"], "n": [1, -1, 2, -1]})
    db.stream("s", min_support=0.5, window=9, where="n > 0").push(rows, basket="order", item="item")
    db.stream("s").push(rows, basket="order", item="item")
    assert counts(db.stream("s").itemsets()) == {("a",): 4}
    with pytest.raises(ConflictError, match="--where is n > 0, not n > 1"):
        db.stream("s").push(rows, where="n > 1")
    with pytest.raises(ParameterError, match="when the stream is made"):
        db.stream("all", min_support=0.5).push(rows, where="n > 0")
    for option in ("value", "item_name", "category", "bin"):
        with pytest.raises(ParameterError, match="no values, names"):
            db.stream("s").push(rows, **{option: "n"})


def test_a_failed_command_drops_only_a_stream_that_it_made(path):
    with sqlfim.connect(path) as db:
        db.stream("ready", min_support=0.5)
    for name, more in (("ready", []), ("new", []), ("new", ["--category", "aisle"])):
        arguments = ["stream", str(path), "mistyped.csv", "--name", name, "--min-support", "0.5"]
        failure = CliRunner().invoke(app, arguments + more).exception
        assert ("no values" if more else "no file") in str(failure)
    with sqlfim.connect(path) as db:
        assert db.sql("SELECT name FROM sqlfim.streams").fetchall() == [("ready",)]
