"""What was skipped is never empty, a recount is of the run's baskets, and bounds hold."""

import warnings

import numpy as np
import pyarrow as pa
import pytest

import sqlfim

SHOPS = pa.table(
    {
        "items": [["a", "b"]] * 4 + [list("abcdefgh")] * 4 + [["a", "b"]],
        "shop": ["plain"] * 4 + ["dense"] * 4 + ["tiny"],
    }
)
SKIPPING = {"by": "shop", "min_support": 0.5, "max_itemsets": 20}


def questions(results, **segment):
    return [
        lambda: results.itemsets(**segment),
        lambda: results.rules(**segment),
        lambda: results.recommend("a", fill=True, **segment),
    ]


@pytest.mark.parametrize("options", [{}, {"include": "a"}])
def test_a_skipped_segment_is_refused_with_its_reason(mined, options):
    run = mined(SHOPS, keep="shop", **SKIPPING, **options)
    for segment, reason in [("dense", "more than 20 itemsets"), ("tiny", "--min-baskets was 4")]:
        for ask in (*questions(run, segment=segment), lambda s=segment: run.to_mlxtend(segment=s)):
            with pytest.raises(sqlfim.ConflictError, match=f"'{segment}' was skipped.*{reason}"):
                ask()
    for ask in questions(run):
        with pytest.warns(sqlfim.DataWarning, match="leave out 2 segments"):
            assert ask().select("segment").distinct().fetchall() == [("plain",)]
    with warnings.catch_warnings(action="error"):
        assert all(len(ask()) for ask in questions(run, segment="plain"))


def test_the_command_names_skipped_segments_once_and_advises_no_lower_support(
    db, path, sqlfim_command
):
    db.load(SHOPS, item="items", keep="shop")
    db.mine(**SKIPPING)
    db.close()
    assert sqlfim_command("rules", path).stderr.count("'dense'") == 1
    with pytest.raises(sqlfim.ConflictError, match="higher threshold"):
        sqlfim_command("rules", path, "--segment", "dense")


def test_a_stream_whose_itemsets_were_skipped_does_not_seem_empty(memory):
    stream = memory.stream("dense", min_support=0.5, window=4, max_itemsets=20)
    stream.push([list("abcdefgh")] * 2)
    for ask in (*questions(stream), stream.to_mlxtend):
        with pytest.raises(sqlfim.ConflictError, match=r"were skipped.*--max-itemsets"):
            ask()


@pytest.mark.parametrize("options", [{"only": "maximal"}, {"include": "a"}])
def test_a_recount_is_of_the_same_baskets_or_is_refused(db, options):
    db.load(SHOPS, item="items", keep="shop")
    db.sql("CREATE TABLE chosen AS SELECT 'plain' AS name")
    run = db.mine(min_count=2, where="shop IN (SELECT name FROM chosen)", **options)
    assert db.run(run.id).rules().select("count, support").fetchall() == [(4, 1), (4, 1)]
    db.sql("UPDATE chosen SET name = 'dense'")  # as many baskets, but others
    for ask in (db.run(run.id).rules, db.run(run.id).to_mlxtend):
        with pytest.raises(sqlfim.ConflictError, match="--where"):
            ask()


BOUNDED = "confidence_low, confidence, confidence_high, lift_low, lift, lift_high"


def test_the_bounds_on_confidence_and_lift_hold(memory):
    rng = np.random.default_rng(0)
    held = rng.random((60_000, 6)) < [0.97, 0.6, 0.5, 0.4, 0.3, 0.3]
    held[:, 5] |= held[:, 4]  # a rule of confidence 1
    basket, item = np.nonzero(held)
    memory.load(
        pa.table({"basket": basket, "item": item}), name="large", basket="basket", item="item"
    )
    held = held[held.any(axis=1)]

    def support(items):
        return held[:, list(map(int, items))].all(axis=1).mean()

    for seed in range(4):
        run = memory.mine("large", min_support=0.25, epsilon=0.2, seed=seed)
        rules = run.rules(min_confidence=0).select(f"antecedent, consequent, {BOUNDED}").fetchall()
        assert run.method == "certified"
        assert len(rules) > 10
        error = (1 + run.record.tolerance) / (1 - run.record.tolerance)
        for left, right, low, sampled, high, lift_low, sampled_lift, lift_high in rules:
            confidence = support(left + right) / support(left)
            assert (
                sampled / error - 1e-9
                <= low
                <= confidence
                <= high
                <= min(1, sampled * error + 1e-9)
            )
            assert lift_low <= confidence / support(right) <= lift_high * (1 + 1e-12)
            assert sampled_lift / error**2 < lift_low < lift_high < sampled_lift * error**2
    view = memory.sql(f"SELECT {BOUNDED} FROM sqlfim.latest_rules").fetchall()
    assert set() < set(view) <= {tuple(rule[2:]) for rule in rules}

    unproved = memory.mine("large", min_support=0.25, method="relaxed", sample_size=500, seed=1)
    bounds = "confidence_low, confidence_high, lift_low, lift_high"
    assert unproved.rules().select(bounds).distinct().fetchall() == [(None,) * 4]


def test_an_exact_rule_is_its_own_bounds(mined):
    rules = mined("ab ab ab a b c c", min_count=1).rules()
    assert rules.select(BOUNDED).distinct().fetchall() == [(0.75,) * 3 + (21 / 16,) * 3]
