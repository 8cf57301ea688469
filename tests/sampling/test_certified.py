import random
from collections import Counter
from math import ceil, floor, log
from string import ascii_lowercase

import pyarrow as pa
import pytest
from oracle import brute_force, counts, random_baskets
from scipy.stats import binom

import sqlfim
from sqlfim.sampling.rule import Rule
from sqlfim.store import pool
from sqlfim.store.steps import Sql

#: At support 0.2 and ε = 0.2: ab is just frequent, and cd is just too rare to be reported.
HARD = {"ab": 30_000, "a": 15_000, "cd": 23_900, "c": 21_100, "e": 60_000}


def supports(times):
    total = Counter()
    for items, many in times.items():
        total.update(dict.fromkeys(brute_force([items], 1), many))
    return {items: n / sum(times.values()) for items, n in total.items()}


def is_close(run, truth):
    rows = run.itemsets().select("items, support_low, support_high").fetchall()
    found = {tuple(items): bounds for items, *bounds in rows}
    return (
        all(items in found for items, support in truth.items() if support >= 0.2)
        and all(truth[items] >= 0.16 for items in found)
        and all(low <= truth[items] <= high for items, (low, high) in found.items())
    )


def close_runs(db, load, appends, seeds=8):
    """Each seed gets a new load, since the runs on one load share its pool."""
    close = 0
    for seed in range(seeds):
        for number, kinds in enumerate(appends):
            load(append=number > 0, **{items: HARD[items] for items in kinds})
        run = db.mine(min_support=0.2, epsilon=0.2, seed=seed)
        assert run.method == "certified"
        assert run.sample_size < run.baskets / 10
        close += is_close(run, supports(HARD))
    return close


SORTED, DRIFTING = [list(HARD)], [["ab"], ["e", "a"], ["cd", "c"]]


@pytest.mark.parametrize("appends", [SORTED, DRIFTING])
@pytest.mark.parametrize("pooled", [False, True])
def test_runs_are_epsilon_close(db, load, request, appends, pooled):
    if pooled:
        request.getfixturevalue("small_pool")
    assert close_runs(db, load, appends) == 8


@pytest.mark.parametrize("pooled", [False, True])
def test_that_check_fails_with_block_sampling(db, load, request, monkeypatch, pooled):
    if pooled:
        request.getfixturevalue("small_pool")
    rows = pool.bernoulli
    monkeypatch.setattr(
        pool, "bernoulli", lambda *a: Sql(rows(*a).text.replace("BERNOULLI", "SYSTEM"))
    )
    assert close_runs(db, load, SORTED) < 8


def test_the_rule_is_the_one_that_is_proved():
    theta, t, eta, m, itemsets, borderline = 0.2, 0.198, 0.008, 119, 50_000, 3000
    q = log((1 - t) / (1 - theta)) / log(theta * (1 - t) / (t * (1 - theta)))
    a = q / (1 + eta)
    kappa = min(x * log(x / a) + (1 - x) * log((1 - x) / (1 - a)) for x in ((1 - eta) * a, q))

    def holds(n, k):
        r = 2 * max(binom.cdf(ceil(n * q), n, theta), binom.sf(floor(n * q) - 1, n, t))
        return n * kappa >= log(2000 * (itemsets + 1) * max(m, itemsets + 2)) and k * r <= 0.009

    rule = Rule(theta, 0.01, 0.01, eta, m)
    assert (rule.cut, rule.low, rule.high) == pytest.approx(
        (q, (1 - eta) * a, (1 + eta) * q / (1 - eta))
    )
    for k in (1, borderline, 10**6):  # (A) decides the first, and (B) the last
        n = rule.needs(itemsets, k)
        assert holds(n, k)
        assert not holds(int(0.99 * n), k)


def test_looks_are_stored_and_resumed(db, load):
    load(**HARD)
    alone = db.mine(min_support=0.2, epsilon=0.1, seed=3)
    looks = alone.iterations().select("sample_size, needed").fetchall()
    assert len(looks) > 1
    assert looks[-1] == (alone.sample_size, alone.sample_size)
    assert f"{alone.sample_size:,} of the 150,000 baskets" in alone.summary()
    assert "probability at least 99%" in alone.summary()

    for stop_at in range(1, len(looks) + 1):
        logged = []

        def interrupt(step, logged=logged, stop_at=stop_at):
            logged += [step] * (step.step == "sampling/log_iterations")
            if len(logged) == stop_at:
                raise KeyboardInterrupt

        db.store.trace = interrupt
        with pytest.raises(KeyboardInterrupt):
            db.mine(min_support=0.2, epsilon=0.1, seed=3)
        db.store.trace = None
        resumed = db.resume()
        assert resumed.iterations().select("sample_size, needed").fetchall() == looks
        assert counts(resumed.itemsets()) == counts(alone.itemsets())


@pytest.mark.parametrize("method", ["certified", "vista", "relaxed"])
def test_a_small_dataset_is_mined_exactly(db, load, method):
    load(ab=30, c=20)
    run = db.mine(min_support=0.5, method=method)
    assert (run.method, run.sample_size) == ("exact", None)
    assert "Mined exactly: the sample would reach" in run.summary()
    assert counts(run.itemsets()) == {("a",): 30, ("b",): 30, ("a", "b"): 30}


def test_a_cliff_just_below_the_support_falls_back_to_exact(db, load):
    load(**{ascii_lowercase: 17_000}, **dict.fromkeys(ascii_lowercase, 3200))
    run = db.mine(min_support=0.2, epsilon=0.2, seed=1)
    assert (run.method, counts(run.itemsets())) == (
        "exact",
        {(c,): 20_200 for c in ascii_lowercase},
    )


def test_frequent_items_in_the_tail_survive_the_dropping_of_rare_ones(db):
    db.load([[f"early {n}"] for n in range(100)], name="data")
    db.load([["a", "b"], ["a", "c"], ["a", "b"]] * 20_000, name="data", append=True)
    db.load([["late"]], name="data", append=True)
    run = db.mine(min_support=0.5, epsilon=0.2, seed=1)
    assert run.method == "certified"
    expected = {("a",): 60_000, ("b",): 40_000, ("a", "b"): 40_000}
    assert counts(run.itemsets()) == pytest.approx(expected, rel=0.2)


def test_constraints_hold_in_a_sample(db, small_pool):
    kinds = pa.table({"items": [["a", "b", "c"], ["a", "d"], ["b"]], "shop": ["x", "x", "y"]})
    table = kinds.take([0] * 40_000 + [1] * 40_000 + [2] * 40_000)
    db.load(table, name="data", layout="list", item="items", keep="shop")
    for method in ("certified", "vista"):
        options = {"where": "shop = 'x'", "include": "a", "exclude": "c", "method": method}
        run = db.mine(min_support=0.3, seed=1, **options)
        assert (run.method, run.baskets) == (method, 80_000)
        expected = {("a",): 80_000, ("a", "b"): 40_000, ("a", "d"): 40_000}
        assert counts(run.itemsets()) == pytest.approx(expected, rel=0.1)


@pytest.mark.parametrize("seed", range(6))
def test_verify_gives_the_exact_answer_after_a_poor_sample(db, seed):
    rng = random.Random(seed)
    baskets = random_baskets(rng, 300, items=rng.choice([10, 150]), longest=9)
    db.load(baskets, name="data")
    include = ["i0"] * (seed % 2)
    options = {"min_count": 3, "method": "relaxed", "sample_size": 4, "include": include}
    exact = {key: n for key, n in brute_force(baskets, 3).items() if set(include) <= set(key)}
    assert exact.keys() - counts(db.mine(seed=seed, **options).itemsets()).keys()
    verified = db.mine(seed=seed, verify=True, **options)
    assert verified.verified
    assert counts(verified.itemsets()) == exact


@pytest.mark.parametrize("method", ["certified", "vista"])
def test_verify_after_a_good_sample(db, load, method):
    load(**HARD)
    run = db.mine(min_support=0.2, method=method, epsilon=0.2, seed=1, verify=True)
    assert (run.method, run.verified) == (method, True)
    assert run.itemsets().project("* EXCLUDE run_id").fetchall() == (
        db.mine(min_support=0.2).itemsets().project("* EXCLUDE run_id").fetchall()
    )


@pytest.mark.parametrize(
    "options",
    [
        {"epsilon": 1},
        {"epsilon": 0},
        {"epsilon": 0.1, "delta": 0.6},
        {"epsilon": 0.1, "warm_up": 5},
        {"method": "exact", "epsilon": 0.1},
        {"method": "magic"},
        {"method": "vista", "seed": -1},
    ],
)
def test_bad_sampling_options_are_refused(db, options):
    with pytest.raises(sqlfim.ParameterError):
        db.mine(min_support=0.1, **options)
