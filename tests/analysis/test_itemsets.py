import random

import pyarrow as pa
import pytest
from mlxtend.frequent_patterns import association_rules
from oracle import brute_force, counts, random_baskets, shared

import sqlfim
from sqlfim.mining.condensed import condense


def condensed(family, kind, baskets=None):
    def covers(other, items):
        nested = set(other) < set(items) if kind == "generators" else set(other) > set(items)
        return nested and (kind == "maximal" or family[other] == family[items])

    return {
        items: count
        for items, count in family.items()
        if not any(covers(other, items) for other in family)
        if kind != "generators" or count < baskets
    }


def test_maximal_itemsets_keep_their_own_counts(mined):
    expected = {("a", "b"): 1, ("a", "c"): 1}
    assert counts(mined("ab ac c", min_count=1).itemsets(maximal=True)) == expected
    assert counts(mined("ab ac c", min_count=1, only="maximal").itemsets()) == expected


def test_one_long_basket_is_one_maximal_itemset(mined):
    run = mined([list(range(28))], min_count=1, only="maximal")
    assert run.itemsets().select("size").fetchall() == [(28,)]


@pytest.mark.parametrize("seed", range(8))
def test_condensed_itemsets_equal_brute_force_by_both_routes(mined, seed):
    baskets = [[*basket, "bag"] for basket in random_baskets(random.Random(seed), 40, items=8)]
    options = {"min_count": 2, "max_size": [None, 3][seed % 2], "include": ["i1"] * (seed % 4 // 2)}
    family = brute_force(baskets, 2, options["max_size"])
    family = {items: n for items, n in family.items() if set(options["include"]) <= set(items)}
    run = mined(baskets, **options)
    for kind in ("closed", "maximal", "generators"):
        assert counts(run.itemsets(**{kind: True})) == condensed(family, kind, 40)
    closed = mined(baskets, only="closed", **options)
    assert counts(closed.itemsets()) == condensed(family, "closed")
    assert counts(closed.itemsets(maximal=True)) == condensed(family, "maximal")
    assert counts(mined(baskets, only="maximal", **options).itemsets()) == condensed(
        family, "maximal"
    )


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_any_family_can_be_condensed(memory, kind):
    """With wide gaps between an itemset and its supersets, and more items than signature bits."""
    rng = random.Random(0)
    large = [rng.sample(range(150), 30) for _ in range(20)]
    parts = [rng.sample(rng.choice(large), rng.randint(1, 30)) for _ in range(200)]
    strangers = [rng.sample(range(150), 2) for _ in range(200)]
    family = {tuple(sorted(codes)): rng.randint(1, 3) for codes in parts + strangers}
    table = pa.table({"root": [0] * len(family), "codes": [*family], "count": [*family.values()]})
    kept = condense(memory.store, table, kind).to_pylist()
    assert {tuple(row["codes"]): row["count"] for row in kept} == condensed(family, kind)


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("retail", [(0.005, 580, 284), (0.0045, 703, 357), (0.0005, 19_114, 8_143)]),
        ("mushroom", [(0.4, 140, 41), (0.2, 1_197, 158), (0.1, 4_885, 547)]),
        ("connect", [(0.9, 3_486, 222), (0.8, 15_107, 673)]),
        ("chess", [(0.8, 5_083, 226), (0.6, 98_392, 3_323)]),
        ("T10I4D100K", [(0.01, 385, 370), (0.001, 26_806, 4_054)]),
    ],
)
def test_the_public_answers_by_both_routes(name, rows):
    with sqlfim.connect() as db:
        db.load(shared(f"fimi/{name}.dat.gz"))
        for support, closed, maximal in rows:
            run = db.mine(min_support=support)
            for kind, expected in (("closed", closed), ("maximal", maximal)):
                assert len(run.itemsets(**{kind: True})) == expected
                assert len(db.mine(min_support=support, only=kind).itemsets()) == expected


def test_each_segment_is_condensed_on_its_own(mined):
    table = pa.table(
        {"items": [["a", "b"], ["a", "b"], ["a"], ["a"]], "shop": ["x", "x", None, None]}
    )
    run = mined(table, keep="shop", by="shop", min_count=2)
    found = run.itemsets(maximal=True).select("segment, items").fetchall()
    assert sorted(found, key=str) == [("x", ["a", "b"]), (None, ["a"])]
    assert counts(run.itemsets(segment="")) == {("a",): 2}
    with pytest.raises(sqlfim.ParameterError, match="segment="):
        run.to_mlxtend()
    assert len(run.to_mlxtend(segment="x")) == 3


def test_filters_apply_after_condensing_and_the_most_frequent_come_first(mined):
    run = mined("abc abc ab ab a d d", min_count=2)
    assert run.itemsets(closed=True, contains="b").select("items, count").fetchall() == [
        (["a", "b"], 4),
        (["a", "b", "c"], 2),
    ]
    assert counts(run.itemsets(maximal=True, max_size=2)) == {("d",): 2}
    assert counts(run.itemsets(min_size=3)) == {("a", "b", "c"): 2}


def test_a_rare_item_is_no_error_but_a_misspelt_one_is(mined):
    run = mined([["milk"], ["milk"], ["saffron"]], min_count=2)
    assert run.itemsets(contains="saffron").fetchall() == []
    with pytest.raises(sqlfim.NotFoundError, match="Did you mean 'milk'"):
        run.itemsets(contains="Milk")


def test_what_a_run_did_not_keep_is_refused(mined):
    run = mined("ab ab a", min_count=1, only="maximal")
    for kind in ("closed", "generators"):
        with pytest.raises(sqlfim.ConflictError, match="without --only"):
            run.itemsets(**{kind: True})
    with pytest.raises(sqlfim.ParameterError, match="at most one"):
        run.itemsets(closed=True, maximal=True)


def test_a_failed_run_has_no_results(memory, mined):
    with pytest.raises(sqlfim.LimitError):
        mined("abcdef", min_count=1, max_itemsets=5)
    [(failed,)] = memory.sql("SELECT max(run_id) FROM sqlfim.runs").fetchall()
    with pytest.raises(sqlfim.ConflictError, match="is failed"):
        memory.run(failed).itemsets()


def test_mlxtend_gets_the_subsets_of_a_maximal_run(mined):
    frame = mined("abc abc ab d", min_count=2, only="maximal").to_mlxtend()
    assert dict(zip(frame["itemsets"], frame["support"], strict=True))[frozenset("ab")] == 0.75
    assert len(association_rules(frame, min_threshold=0)) == 12


def test_the_command_says_when_its_table_is_shortened(path, sqlfim_command):
    with sqlfim.connect(path) as db:
        db.load([list("abcde")], name="baskets")
        db.mine(min_count=1)
    done = sqlfim_command("itemsets", path)
    assert done.stdout.split()[:4] == ["items", "size", "count", "support"]
    assert len(done.stdout.splitlines()) == 22
    assert "Showing 20 of 31 rows" in done.stderr
    assert len(sqlfim_command("itemsets", path, "--format", "jsonl").stdout.splitlines()) == 31


def test_what_is_dropped_is_refused_and_does_not_seem_empty(db):
    db.load([["a", "b"]])
    run, stream = db.mine(min_count=1, max_size=1, exclude="b"), db.stream("s", min_support=1)
    assert run.summary().startswith("Run 1: 1 itemset from 1 basket of")
    assert len(run.itemsets()) == 1
    db.drop(run=run.id)
    db.drop(stream="s")
    db.stream("s", min_support=1)
    for ask in (run.itemsets, run.rules, run.summary, run.votes, stream.itemsets, stream.events):
        with pytest.raises(sqlfim.NotFoundError):
            ask()
