"""What must hold on both engines, for both shapes of table."""

import random

import pyarrow as pa
import pytest
from oracle import brute_force, counts, random_baskets

import sqlfim
from sqlfim.parameters import Question
from sqlfim.runs.selecting import select
from sqlfim.store.datasets import Dataset

BASKETS = random_baskets(random.Random(1), baskets=6000, items=90)


def test_an_exact_run_equals_the_local_one(db, server, shape):
    odd = [[" i1", "i1 ", "caf\u00e9", "cafe\u0301", "", None, 'a,"b"\n\\', "007", "7", "NULL"]]
    baskets = BASKETS + odd * 70
    server.link(db, baskets, shape)
    local = db.load(baskets, name="local")
    linked, expected = (db.mine(name, min_support="1%") for name in ("linked", "local"))
    assert counts(linked.itemsets()) == counts(expected.itemsets())
    assert counts(linked.itemsets())["007", "7", "NULL", 'a,"b"\n\\', "caf\u00e9", "i1"] == 70
    assert linked.baskets == len(baskets)
    assert Dataset.named(db.store, "linked").items == local.items


def test_rules_recount_their_subsets_where_the_baskets_live(db, server):
    server.link(db, BASKETS[:1000], "lists")
    db.load(BASKETS[:1000], name="local")
    runs = (db.mine(name, min_support="2%", only="closed") for name in ("linked", "local"))
    linked, local = (run.rules().select("antecedent, consequent, count, lift") for run in runs)
    assert len(local) and sorted(linked.fetchall()) == sorted(local.fetchall())


def test_certified_runs_are_close_over_many_seeds(db, server, shape):
    rng = random.Random(2)
    baskets = sorted([item for item in range(9) if rng.random() < 0.8**item] for _ in range(40_000))
    truth = {items: count / len(baskets) for items, count in brute_force(baskets, 1).items()}
    server.link(db, baskets, shape)
    sizes = set()
    for seed in range(20):
        run = db.mine(min_support=0.25, epsilon=0.2, seed=seed)
        assert run.method == "certified" and run.sample_size < len(baskets) / 2
        rows = run.itemsets().select("items, support").fetchall()
        found = {tuple(items): support for items, support in rows}
        assert {items for items in truth if truth[items] >= 0.25} <= found.keys()
        for items, support in found.items():
            assert truth[items] >= 0.2 and support == pytest.approx(truth[items], rel=0.2)
        sizes.add(found["1",])
    assert len(sizes) > 10, "the seeds should give different samples"


def test_draws_take_whole_baskets_independently_and_repeatably(db, server, shape):
    server.link(db, [[f"a{n}", f"b{n}", f"c{n}"] for n in range(4000)], shape)
    selection = select(db.store, Dataset.named(db.store, None), Question.of(min_count=1))

    def drawn(seed):
        rows = pa.concat_tables(selection.table.draw(0.5, seed)).to_pylist()
        return {row["position"]: sorted(row["items"]) for row in rows}

    first, second = drawn(1 << 20), drawn(2 << 20)
    assert first == drawn(1 << 20)
    assert all([item[1:] for item in basket] == [basket[0][1:]] * 3 for basket in first.values())
    both = first.keys() & second.keys()
    assert all(first[position] == second[position] for position in both)
    assert 1850 < len(first) < 2150 and 870 < len(both) < 1130


def test_a_changed_table_is_mined_as_it_is_now(db, server):
    table = server.link(db, BASKETS, "lists")
    before = db.mine(min_count=60, only="closed")
    more = [["new", "i0"]] * 500
    server.append(table, server.shaped(more, "lists"))
    with pytest.raises(sqlfim.ConflictError, match="has changed"):
        before.rules()
    after = db.mine(min_count=60)
    assert counts(after.itemsets()) == brute_force(BASKETS + more, 60)
    assert after.baskets == 6500
    assert db.sql("SELECT baskets, items FROM sqlfim.datasets").fetchall() == [(6500, 91)]


def test_ids_of_several_columns_are_read_as_a_load_reads_them(db, server):
    rows = pa.table(
        {
            "Till No": ["a", "a ", "a", None, "b", "b", None],
            "day": ["x", "x", None, "a", "x", "x", None],
            "item": ["p", "q", "p", "q", None, "p", None],
        }
    )
    columns = {"basket": ["till no", "day"], "item": "item"}
    db.link(server.url, "linked", table=server.create(rows), **columns)
    db.load(rows, name="local", basket=["Till No", "day"], item="item")
    for name in ("linked", "local"):
        run = db.mine(name, min_count=1)
        assert (run.baskets, counts(run.itemsets())) == (2, {("p",): 2, ("q",): 1, ("p", "q"): 1})


def test_mistakes_are_refused_with_the_way_out(db, server):
    table = server.link(db, [["a"], ["b"]], "long")
    for given, error, message in [
        ({"item": "itme"}, sqlfim.NotFoundError, "Did you mean 'item'"),
        ({"basket": None}, sqlfim.ParameterError, "--basket"),
        ({"table": "missing"}, sqlfim.SqlfimError, "missing"),
        ({"name": "linked"}, sqlfim.ConflictError, "--replace"),
    ]:
        with pytest.raises(error, match=message):
            db.link(server.url, **{"table": table, "basket": "id", "item": "item"} | given)
    for option in ("where", "by"):
        with pytest.raises(sqlfim.ParameterError, match=f"--{option} needs a loaded dataset"):
            db.mine(min_count=1, **{option: "id"})
    with pytest.raises(sqlfim.SqlfimError, match="link"):
        db.load([["c"]], name="linked", append=True)
    assert db.sql("SELECT name, baskets FROM sqlfim.datasets").fetchall() == [("linked", 2)]
