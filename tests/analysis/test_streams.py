import json
import random

import pytest
from oracle import counts, random_baskets

import sqlfim

BASKETS = random_baskets(random.Random(4), 600, items=6)


def test_a_fixed_window_answers_as_a_run_on_its_baskets(memory, mined):
    stream = memory.stream("fixed", min_support=0.05, window=200)
    stream.push(BASKETS[:400])
    early = stream.itemsets(), stream.rules()
    rows = [result.fetchall() for result in early]
    stream.push(BASKETS[400:])
    assert [result.fetchall() for result in early] == rows

    run = mined(BASKETS[400:], min_support=0.05)
    for kind in ("closed", "maximal", "generators"):
        assert counts(stream.itemsets(**{kind: True})) == counts(run.itemsets(**{kind: True}))
    for ask in (lambda of: of.rules(non_redundant=True), lambda of: of.recommend("i3")):
        expected = ask(run).select("* EXCLUDE (run_id, segment)").fetchall()
        assert ask(stream).select("* EXCLUDE (stream)").fetchall() == expected != []
    assert stream.to_mlxtend().equals(run.to_mlxtend())
    with pytest.raises(sqlfim.NotFoundError, match="Did you mean"):
        stream.itemsets(contains="i33")


@pytest.mark.parametrize("window", ["adaptive", "cbsw"])
def test_estimates_give_rules_but_no_test_of_counts(memory, window):
    stream = memory.stream(window, min_support=0.1, window=window)
    stream.feed(BASKETS * 4 + [["i0", "i1", "i2"]] * 300, batch_size=100)
    listed = stream.itemsets().select("items, support").fetchall()
    supports = {tuple(items): support for items, support in listed}
    rules = stream.rules().select("antecedent, consequent, confidence, p_value").fetchall()
    assert rules
    for left, right, confidence, p_value in rules:
        quotient = supports[tuple(sorted(left + right))] / supports[tuple(left)]
        assert (confidence, p_value) == (pytest.approx(min(quotient, 1)), None)
    assert 0 < len(stream.itemsets(maximal=True)) < len(supports)
    for ask in (
        lambda: stream.itemsets(closed=True),
        lambda: stream.itemsets(generators=True),
        lambda: stream.rules(significant=True),
        stream.to_mlxtend,
    ):
        with pytest.raises(sqlfim.ConflictError, match="fixed --window"):
            ask()


def test_an_empty_stream_has_empty_results(memory):
    stream = memory.stream("empty", min_support=0.5)
    assert stream.itemsets().fetchall() == stream.rules().fetchall() == []
    assert stream.recommend([], fill=True).fetchall() == []


def test_commands_read_a_stream(path, sqlfim_command):
    with sqlfim.connect(path) as db:
        db.stream("clicks", min_support=0.5, window=10).push([["a", "b"], ["a", "b"], ["a"]])
    done = sqlfim_command(
        "rules", path, "--stream", "clicks", "--min-confidence", 1, "--format", "json"
    )
    (rule,) = json.loads(done.stdout)
    assert (rule["stream"], rule["antecedent"], rule["consequent"]) == ("clicks", ["b"], ["a"])
