"""The adaptive window and CBSW."""

import math
import random
from itertools import combinations

import numpy as np
import pytest
from oracle import brute_force, random_baskets

import sqlfim
from sqlfim.experiments.drift import Drift, DriftingStream
from sqlfim.streaming import labels


def supports(stream):
    return {tuple(items): s for items, s in stream.itemsets().select("items, support").fetchall()}


def phases(rng, *chances, baskets=1000):
    """Baskets that hold each pattern, such as "abc", with its chance, phase after phase."""
    return [
        [item for pattern, chance in phase.items() if rng.random() < chance for item in pattern]
        for phase in chances
        for _ in range(baskets)
    ]


def test_adaptive_discovers_a_new_itemset_at_once_and_drops_a_dead_one(db):
    rng = random.Random(0)
    stream = db.stream("s", min_support=0.1)
    stream.feed(phases(rng, {"abc": 0.3, "k": 0.2}, baskets=4000), batch_size=400)
    assert supports(stream)[("a", "b", "c")] == pytest.approx(0.3, abs=0.03)
    stream.push(phases(rng, {"xyz": 0.3, "k": 0.2}, baskets=400))
    assert {"".join(items) for items in supports(stream)} == {
        "k",
        "x",
        "y",
        "z",
        "xy",
        "xz",
        "yz",
        "xyz",
    }
    windows = dict(stream.itemsets().select("items[1], window_baskets").fetchall())
    assert windows["x"] == 400 < windows["k"]
    stream.feed(phases(rng, {"xyz": 0.3, "k": 0.2}, baskets=4000), batch_size=400)
    assert not db.sql("FROM sqlfim_store.stream_members WHERE 'a' IN items").fetchall()


def test_adaptive_is_closed_under_subsets_after_every_batch(db):
    rng = random.Random(1)
    stream = db.stream("s", min_support=0.05)
    for batch in range(10):
        baskets = random_baskets(rng, rng.choice([1, 30, 400]), items=6 + batch)
        stream.push([[f"{item}{batch // 6}" for item in basket] for basket in baskets])
        found = supports(stream)
        for items, support in found.items():
            assert all(
                found[less] >= support for less in combinations(items, len(items) - 1) if less
            )
    assert max(map(len, found)) > 2


def test_adaptive_first_answer_is_the_exact_one(db):
    baskets = random_baskets(random.Random(2))
    stream = db.stream("s", min_support=0.1)
    stream.push(baskets)
    assert supports(stream) == pytest.approx(
        {k: n / 60 for k, n in brute_force(baskets, 6).items()}
    )


@pytest.mark.parametrize("window", ["adaptive", "cbsw"])
def test_pushes_with_reopening_give_the_events_of_one_feed(path, monkeypatch, window):
    monkeypatch.setattr(labels, "CROWDED_FROM", 100)
    baskets = phases(random.Random(3), {"ab": 0.4, "c": 0.2}, {"de": 0.25, "c": 0.2}, baskets=360)
    baskets = [[*basket, f"once{at}"] for at, basket in enumerate(baskets)]
    for first in range(0, len(baskets), 240):
        with sqlfim.connect(path) as db:
            stream = db.stream("pushed", min_support=0.2, window=window, history=60)
            for start in range(first, first + 240, 60):
                stream.push(baskets[start : start + 60])
    with sqlfim.connect(path) as db:
        db.stream("fed", min_support=0.2, window=window, history=60).feed(baskets, batch_size=60)
        pushed, fed = (
            db.stream(name).events().select("batch, event, items, round(support, 9)").fetchall()
            for name in ("pushed", "fed")
        )
    assert sorted(pushed) == sorted(fed)
    assert {"entered", "left"} <= {event for _, event, _, _ in fed}


def test_an_adaptive_window_stores_running_counts_that_a_person_can_query(db):
    baskets = phases(random.Random(5), {"ab": 0.4, "c": 0.3}, baskets=900)
    db.stream("s", min_support=0.2).feed(baskets, batch_size=100)
    between_marks = """
        SELECT mark, max(total) OVER () - total
        FROM sqlfim_store.adaptive_totals JOIN sqlfim_store.stream_members USING (stream_id, member)
        WHERE items = ['a', 'b']"""
    stored = dict(db.sql(between_marks).fetchall())
    assert len(stored) > 3
    assert stored == {mark: sum("a" in basket for basket in baskets[mark:]) for mark in stored}


def published_cbsw(counts, size, support):
    """One itemset's verdicts and windows, from the first epoch in which it is frequent."""
    w = 1
    for now in range(1, len(counts) + 1):
        held = counts[max(now - w, 0) : now]
        yield sum(held) >= support * size * len(held), len(held)
        seen = [count / size for count in held if count]
        if not seen:
            continue
        p = sum(seen) / len(seen)
        required = math.ceil(math.log(20) / p)
        if not any(held[-(w // 2 + 1) :]):
            w = max(min(w // 2, required), 3)
        elif w * p - len(seen) > 2 * math.sqrt(w * p * (1 - p)):
            w = max(w - 2, 3)
        elif required > w and len(seen) > w * p:
            w = min(w + 2, required)


def test_cbsw_follows_the_published_rules(db):
    counts = [8, 7, 9, 5, 6, 8, 7, 0, 0, 0, 0, 0, 0, 0, 12, 16, 9, 0, 16, 16, 16, 2, 3, 16]
    stream = db.stream("s", min_support=0.125, window="cbsw")
    lengths = set()
    for batch, (frequent, length) in enumerate(published_cbsw(counts, 32, 0.125), 1):
        count = counts[batch - 1]
        stream.push([["a"]] * count + [[]] * (32 - count))
        row = (sum(counts[batch - length : batch]), 32 * length, batch - length // 2)
        found = db.sql("SELECT count, window_baskets, midpoint FROM sqlfim.stream_itemsets")
        assert found.fetchall() == [row] * frequent
        lengths.add((frequent, length))
    assert len(lengths) > 8


@pytest.mark.parametrize("drift", list(Drift))
def test_the_generator_has_the_supports_that_it_claims(drift):
    source = DriftingStream(drift, support=0.04, batches=30, period=10, patterns=9, seed=4)
    baskets = source.baskets()["items"].to_pylist()
    for batch in (0, 29):
        found = brute_force(baskets[batch * 1000 : (batch + 1) * 1000], 1, max_size=3)
        seen = np.array([found.get(tuple(sorted(map(str, items))), 0) for items in source.itemsets])
        mean = 1000 * source.supports[batch]
        assert (np.abs(seen - mean) <= 4 * np.sqrt(mean) + 1).all()
    assert (source.supports.std(axis=0).max() < 1e-12) == (drift == Drift.none)
