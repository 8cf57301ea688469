"""Fixed windows against a brute-force count of the same baskets, after every batch."""

import math
import random
from datetime import datetime, timedelta
from fractions import Fraction

import pyarrow as pa
import pytest
from oracle import brute_force, counts

import sqlfim
from sqlfim.mining import few
from sqlfim.streaming import exact, labels

START = datetime(2024, 1, 1)


def drifting(rng, baskets, items=90, longest=5):
    """Skewed baskets whose favourites move along, through head and tail codes alike."""
    weights = [1 / (rank + 1) ** 1.3 for rank in range(items)]
    return [
        [
            f"i{(rank + 70 * (at * 3 // baskets)) % items}"
            for rank in rng.choices(range(items), weights, k=rng.randint(0, longest))
        ]
        for at in range(baskets)
    ]


def expected(window, support, max_size=None):
    return brute_force(window, max(2, math.ceil(Fraction(support) * len(window))), max_size)


def replayed(stream):
    """The frequent itemsets after each batch, as the events tell them."""
    present, after = set(), []
    events = stream.events().select("batch, event, items").fetchall()
    for batch in range(1, stream.batches + 1):
        for _, event, items in (row for row in events if row[0] == batch):
            assert (tuple(items) in present) == (event != "entered")
            (present.discard if event == "left" else present.add)(tuple(items))
        after.append(set(present))
    return after


@pytest.fixture
def sliding(monkeypatch):
    """Maintain even small windows incrementally."""
    monkeypatch.setattr(exact, "SMALL_WINDOW", 0)


def with_passing_labels(baskets):
    """Each basket with a label of its own too, so that the codes are renumbered now and then."""
    return [[*basket, f"once{at}"] for at, basket in enumerate(baskets)]


@pytest.mark.parametrize("seed", range(2))
def test_count_window_is_exact_after_every_push_and_across_reopening(
    path, sliding, monkeypatch, seed
):
    monkeypatch.setattr(labels, "CROWDED_FROM", 100)
    if not seed:  # slides are then counted by the walk, as large ones are
        monkeypatch.setattr(few, "MOST_TRIALS", -1)
    rng = random.Random(seed)
    baskets, done, max_size = with_passing_labels(drifting(rng, 700)), 0, (None, 2)[seed]
    while done < len(baskets):
        with sqlfim.connect(path) as db:
            stream = db.stream("s", min_support="0.04", window=200, history=200, max_size=max_size)
            for size in rng.choices([1, 9, 25, 45, 230], [2, 3, 4, 3, 0.5], k=6):
                stream.push(baskets[done : done + size] or [[]])
                done, baskets = done + size, baskets + [[]] * (done >= len(baskets))
                done = min(done, len(baskets))
                window = baskets[max(done - 200, 0) : done]
                assert counts(stream.itemsets()) == expected(window, "0.04", max_size)


@pytest.mark.parametrize(("small", "batch_size"), [(0, 1), (0, 20), (2000, 3)])
def test_batches_that_share_a_pass_each_get_their_own_answer(db, monkeypatch, small, batch_size):
    monkeypatch.setattr(exact, "SMALL_WINDOW", small or 100)
    baskets = drifting(random.Random(batch_size), 900)
    stream = db.stream("s", min_support="0.05", window=300)
    stream.feed(baskets, batch_size=batch_size)
    ends = range(batch_size, len(baskets) + 1, batch_size)
    assert replayed(stream) == [
        set(expected(baskets[max(end - 300, 0) : end], "0.05")) for end in ends
    ]
    assert counts(stream.itemsets()) == expected(baskets[-300:], "0.05")
    for batch, items, support in stream.events().select("batch, items, support").fetchall():
        window = baskets[max(batch * batch_size - 300, 0) : batch * batch_size]
        assert support == sum(set(items) <= set(basket) for basket in window) / len(window)


def test_a_steady_stream_slides_without_being_mined_again(db, monkeypatch):
    recounts = []
    mine = exact.Exact.mine
    monkeypatch.setattr(exact.Exact, "mine", lambda *a, **k: recounts.append(1) or mine(*a, **k))
    baskets = drifting(random.Random(1), 36_000)[:12_000]
    stream = db.stream("s", min_support="0.02", window=10_000)
    stream.push(baskets[:10_000])
    stream.feed(baskets[10_000:], batch_size=100)
    assert len(recounts) <= 2
    assert counts(stream.itemsets()) == expected(baskets[2000:], "0.02")


def test_an_itemset_that_creeps_up_unseen_enters_on_time(db, sliding):
    stream = db.stream("s", min_support="0.1", window=100)
    baskets = [["x"]] * 100
    for _ in range(13):
        stream.push(baskets[stream.baskets :])
        assert counts(stream.itemsets()) == expected(baskets[-100:], "0.1")
        baskets += [["x"], ["a", "b", "c"], ["x"]]
    assert ("a", "b", "c") in counts(stream.itemsets())


def test_an_itemset_that_creeps_up_while_its_code_changes_enters_on_time(db):
    pushes = [
        [["a", f"old{at}"] for at in range(9900)],
        [["a"]] * 20_000,
        [["a"]] * 4760 + [["x"]] * 240,
        [["a"]] * 10,
        [["x"]] * 200 + [[f"new{at}" for at in range(200)]],
        [["x"]] * 200,
    ]
    stream = db.stream("s", min_support="0.1", window=5000)
    for baskets in pushes:
        stream.push(baskets)
    assert counts(stream.itemsets())["x",] == 640


@pytest.mark.parametrize(("small", "batch_size"), [(0, 15), (2000, 7), (0, 250)])
def test_time_window_counts_late_baskets_inside_it_and_reports_older_ones(
    db, monkeypatch, small, batch_size
):
    monkeypatch.setattr(exact, "SMALL_WINDOW", small)
    rng = random.Random(batch_size)
    baskets = drifting(rng, 600)
    hours = [at + 500 * (at > 450) - rng.choice([0, 0, 0, 30, 119, 120, 200]) for at in range(600)]
    hours[451:453] = 951, 952  # it takes two baskets in a row to cross the gap
    table = pa.table({"items": baskets, "at": [START + timedelta(hours=hour) for hour in hours]})
    stream = db.stream("s", min_support="0.06", window="5d", time="at")
    progress = stream.feed(table, batch_size=batch_size, layout="list", item="items")

    def window(end):
        return [baskets[at] for at in range(end)[:600] if hours[at] > max(hours[:end]) - 120]

    ends = range(batch_size, 600 + batch_size, batch_size)
    assert replayed(stream) == [set(expected(window(end), "0.06")) for end in ends]
    assert counts(stream.itemsets()) == expected(window(600), "0.06")
    late = sum(hours[at] <= max(hours[: at + 1]) - 120 for at in range(600))
    assert progress.late == late > 0
    assert f"Not counted: {late} baskets" in stream.summary()


def test_dense_baskets_are_tracked_with_less_slack(db, sliding):
    rng = random.Random(0)
    baskets = [
        [i for i in range(22) if rng.random() < (0.97 if i < 4 else 0.85)] for _ in range(460)
    ]
    stream = db.stream("s", min_support="0.8", window=400, max_itemsets=500)
    stream.push(baskets[:400])
    for end in range(410, 461, 10):
        assert not stream.push(baskets[end - 10 : end]).skipped
    assert counts(stream.itemsets()) == sqlfim_exact(db, baskets[60:], "0.8")


def sqlfim_exact(db, baskets, support):
    db.load(baskets, name="fresh")
    return counts(db.mine("fresh", min_support=support).itemsets())
