import random
import signal
import subprocess
from collections import Counter
from math import ceil, log

import pytest
from oracle import brute_force, cli, command, counts, random_baskets

import sqlfim
from sqlfim.mining.selection import Selection
from sqlfim.parameters import Question
from sqlfim.sampling.order import random_order
from sqlfim.store.datasets import Dataset

OPTIONS = {"min_support": 0.05, "method": "vista", "epsilon": 0.4, "seed": 7}


@pytest.fixture
def shop(db):
    db.load(random_baskets(random.Random(1), 100_000, items=14), name="shop")
    return db


def state(run):
    votes = {tuple(items): n for items, n in run.votes().select("items, votes").fetchall()}
    return votes, run.iterations().project("* EXCLUDE run_id").fetchall(), counts(run.itemsets())


def samplets(db, size, many):
    """The baskets that a run with OPTIONS draws, as lists of labels."""
    selection = Selection(db.store, Dataset.named(db.store, None), Question(min_count=1))
    labels = selection.items["label"].to_pylist()
    drawn = [[] for _ in range(many)]
    with random_order(selection, OPTIONS["seed"], 60 * size) as order:
        for root, head, *_ in db.store.rows(order.baskets(0, many * size, size)):
            drawn[root].append([label for code, label in enumerate(labels) if head >> code & 1])
    return drawn


def test_follows_the_thesis(shop):
    run = shop.mine(**OPTIONS)
    size = ceil(24 / (0.4**2 * 0.6 * 0.05) * (7 + 5 + log(500 / (0.6 * 0.05))) / 1000)
    votes, pooled, old, stable = Counter(), [], set(), 0
    for iteration, samplet in enumerate(samplets(shop, size, 800), 1):
        votes.update(brute_force(samplet, ceil(size * 4 / 100)).keys())
        pooled += samplet
        majority = {items for items, n in votes.items() if n > iteration / 2}
        if iteration > 20 and len(majority - old) <= len(old) / 1000:
            stable += 1
        else:
            old, stable = majority, 0
        if stable == 10:
            break
    assert iteration > 30, "this case should break a stable sequence"
    assert run.sample_size == len(pooled)
    found_votes, log_rows, found = state(run)
    assert (found_votes, len(log_rows)) == (votes, iteration)
    recounted = brute_force(pooled, 1)
    estimates = {items: recounted[items] * 100_000 / len(pooled) for items in majority}
    assert found == pytest.approx(estimates, abs=0.5)
    assert run.itemsets().select("support_low, support_high").distinct().fetchall() == [
        (None, None)
    ]
    assert "nothing is guaranteed" in run.summary()


def test_samplets_together_equal_one_at_a_time(shop, monkeypatch):
    together = state(shop.mine(**OPTIONS))
    largest = max(itemsets for _, _, itemsets, *_ in together[1])
    assert state(shop.mine(**OPTIONS, max_itemsets=3 * largest)) == together
    monkeypatch.setattr("sqlfim.sampling.samplets.SAMPLETS_AT_ONCE", 1)
    assert state(shop.mine(**OPTIONS)) == together


def test_counts_kept_from_the_samplets_equal_a_second_count(shop, monkeypatch):
    def outcome(**settings):
        """The run's state, and whether it read its baskets again at the end."""
        for name, value in settings.items():
            monkeypatch.setattr(f"sqlfim.sampling.samplets.{name}", value)
        steps = set()
        shop.store.trace = lambda traced: steps.add(traced.step)
        run = shop.mine(**OPTIONS | {"samplets": 30, "warm_up": 3, "stable_for": 2})
        assert run.method == "vista"
        return state(run), "mining/match_members" in steps

    kept, read_again = outcome(BASKETS_PER_ITEMSET=1)
    assert not read_again
    assert outcome(MARGIN=0) == (kept, True)  # some winner then lacks a samplet's count
    assert outcome(MARGIN=4.5, BASKETS_PER_ITEMSET=1000) == (kept, True)


def test_the_recorded_seed_repeats_the_run(shop):
    first = shop.mine(**OPTIONS | {"seed": None, "samplets": 40})
    assert len(first.iterations()) <= 40
    assert state(shop.mine(**OPTIONS | {"seed": first.seed, "samplets": 40})) == state(first)


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_run_resumes_to_the_same_result(shop, path, sent, status):
    alone = state(shop.mine(**OPTIONS, warm_up=150))
    shop.close()
    options = "--min-support 0.05 --method vista --epsilon 0.4 --seed 7 --warm-up 150 --trace"
    arguments = command("mine", path, *options.split())
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        saves = (line for line in process.stderr if line.startswith("-- sampling/save_ballots"))
        for _ in range(3):
            next(saves)
        process.send_signal(sent)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == status

    with sqlfim.connect(path, read_only=True) as db:
        killed = db.run(2)
        assert killed.status == "unfinished"
        assert 20 <= len(killed.iterations()) < 150
        assert len(killed.votes()) > 0
        assert db.sql("FROM sqlfim.itemsets WHERE run_id = 2").fetchall() == []
    assert cli("resume", path).returncode == 0
    with sqlfim.connect(path) as db:
        assert state(db.run(2)) == alone


@pytest.mark.parametrize("change", ["append", "replace"])
def test_runs_stay_true_to_their_data(shop, change):
    finished = shop.mine(**OPTIONS)
    before = state(finished)

    def interrupt(step):
        if step.step == "sampling/ballots":
            raise KeyboardInterrupt

    shop.store.trace = interrupt
    with pytest.raises(KeyboardInterrupt):
        shop.mine(**OPTIONS)
    shop.store.trace = None
    shop.load(
        [["new", "i1"]] * (1 if change == "append" else 100_000), name="shop", **{change: True}
    )
    assert state(shop.run(finished.id)) == before
    with pytest.raises(sqlfim.ConflictError, match="has changed"):
        shop.resume()
