import math

import pytest

import sqlfim


def test_the_limit_on_rules_is_exact_and_can_be_raised(mined):
    run = mined("abcde abcde", min_count=2)
    assert len(run.rules(max_rules=180)) == 180
    with pytest.raises(sqlfim.LimitError, match=r"more than 179 rules.*--max-rules"):
        run.rules(max_rules=179)
    assert len(run.rules(max_rules=15, consequent="a", max_consequent=1)) == 15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_confidence": 80}, "80%"),
        ({"min_lift": "high"}, "--min-lift"),
        ({"min_lift": math.nan}, "--min-lift"),
        ({"sort": "luck"}, "confidence, lift"),
        ({"antecedent": "milk", "consequent": "milk"}, "both sides"),
        ({"consequent": "mlik"}, "Did you mean 'milk'"),
        ({"segment": "north"}, "no segment"),
        ({"max_consequent": 0}, "--max-consequent"),
        ({"max_antecedent": 1, "antecedent": ["milk", "eggs"]}, "--max-antecedent"),
        ({"consequent": "milk", "consequent_any": ["milk", "eggs"]}, "alone"),
        ({"antecedent_any": ["milk", "egs"]}, "Did you mean 'eggs'"),
        ({"limit": -1}, "--limit"),
    ],
)
def test_a_bad_option_names_the_way_out(mined, options, message):
    with pytest.raises(sqlfim.SqlfimError, match=message):
        mined([["milk", "eggs"]], min_count=1).rules(**options)


def test_the_advice_for_no_rule_names_only_what_can_help(mined):
    run = mined("ab ab a b", min_count=2)
    assert run.rules(min_lift=9).summary() == (
        "There is no such rule. Loosen --min-confidence, --min-lift, "
        "or mine at a lower --min-support."
    )
    assert "mine --include b" in run.rules(consequent="b", min_lift=9).summary()
    assert "--min-confidence" not in mined("ab ab", min_count=2, max_size=1).rules().summary()


def test_the_command_lists_rules(path, sqlfim_command):
    with sqlfim.connect(path) as db:
        db.load([["a", "b"], ["a", "b"], ["a"], ["c"]], name="baskets")
        db.mine(min_count=2)
    done = sqlfim_command("rules", path, "--min-confidence", "70%", "--sort", "cosine")
    header, _, row = map(str.split, done.stdout.splitlines())
    assert header == [
        "antecedent",
        "consequent",
        "count",
        "support",
        "confidence",
        "lift",
        "cosine",
    ]
    assert row == ["{b}", "{a}", "2", "0.5000", "1.0000", "1.3333", "0.8165"]
    assert done.stderr.endswith("The answer is exact.\n1 rule at confidence 70% or more.\n")
