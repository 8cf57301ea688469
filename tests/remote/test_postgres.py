import os
import random

import pytest
from oracle import brute_force, cli, counts, random_baskets
from sqlalchemy import make_url

import sqlfim
from sqlfim.parameters import Question
from sqlfim.runs.selecting import select
from sqlfim.sampling.order import random_order

BASKETS = random_baskets(random.Random(3), baskets=20_000)
OTHERS = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"


def once(db, activity, action):
    """Act when a run first reports the activity."""

    def progress(text):
        if text.startswith(activity):
            db.store.progress = None
            action()

    db.store.progress = progress


def test_only_a_bernoulli_sample_travels_and_the_snapshot_is_let_go(db, postgres):
    postgres.link(db, BASKETS, "lists")
    steps = []
    db.store.trace = steps.append
    assert db.mine(min_support=0.3, epsilon=0.3).method == "certified"
    sent = [step for step in steps if step.step.startswith("remote/")]
    assert [step.step.split("_")[1] for step in sent] == ["table", "columns", "stamp", "json"]
    assert "TABLESAMPLE BERNOULLI" in sent[-1].sql
    assert not postgres.sql(f"SELECT 1 {OTHERS} AND state LIKE 'idle in%'").fetchall()


def test_a_run_sees_one_snapshot(db, postgres, shape):
    table = postgres.link(db, BASKETS, shape)
    once(db, "Drawing", lambda: postgres.sql(f"DELETE FROM {table} WHERE random() < 0.5"))
    assert counts(db.mine(min_count=200).itemsets()) == brute_force(BASKETS, 200)
    assert db.mine(min_count=200).baskets < len(BASKETS)


@pytest.mark.parametrize("options", [{}, {"epsilon": 0.3, "seed": 1}])
def test_a_lost_connection_leaves_a_run_to_resume(db, postgres, options):
    table = postgres.link(db, BASKETS, "lists")

    def interrupted():
        cut = f"SELECT pg_terminate_backend(pid, 5000) {OTHERS}"
        once(db, "Drawing" if options else "Verifying", lambda: postgres.sql(cut))
        with pytest.raises(sqlfim.StoreError, match="No connection"):
            db.mine(min_support=0.2, **options)

    interrupted()
    assert db.sql("SELECT status FROM sqlfim.runs").fetchall() == [("unfinished",)]
    assert not db.sql("FROM sqlfim.itemsets").fetchall()
    assert counts(db.resume().itemsets()) == counts(db.mine(min_support=0.2, **options).itemsets())

    interrupted()
    postgres.sql(f"UPDATE {table} SET item = '{{i0}}' WHERE ctid = '(0,1)'")
    with pytest.raises(sqlfim.ConflictError, match="has changed"):
        db.resume()


@pytest.mark.parametrize("kind", ["table", "view", "partitioned"])
def test_growing_draws_reach_every_basket_once(db, postgres, kind):
    table = postgres.create(postgres.shaped(BASKETS[:3000], "lists"))
    name = f'"{kind} 100% of {table}"'
    if kind == "partitioned":
        postgres.sql(f"CREATE TABLE {name} (item text[], k serial) PARTITION BY HASH (k)")
        for part in range(3):
            bounds = f"FOR VALUES WITH (MODULUS 3, REMAINDER {part})"
            postgres.sql(f"CREATE TABLE {table}_{part} PARTITION OF {name} {bounds}")
        postgres.sql(f"INSERT INTO {name} SELECT item FROM {table}")
    else:
        postgres.sql(f"CREATE {kind} {name} AS SELECT item FROM {table}")
    dataset = db.link(postgres.url, table=name.strip('"'), item="item")
    selection = select(db.store, dataset, Question(min_count=1))
    with random_order(selection, 1, 100) as drawn:
        heads = db.store.arrow(drawn.baskets(0, 3000))["head"].to_pylist()
        assert len(drawn.layers) > 2 and drawn.drawn == 3000
    labels = selection.labels
    expected = [sum(1 << labels.index(item) for item in set(basket)) for basket in BASKETS[:3000]]
    assert sorted(heads) == sorted(expected)


def test_the_password_is_never_stored_or_printed(path, postgres):
    table = postgres.create(postgres.shaped(BASKETS[:100], "long"))
    password = make_url(postgres.url).password
    columns = "--table", table, "--basket", "id", "--item", "item", "--trace"
    mine = "mine", path, "--min-count", 5, "--trace"
    without = os.environ | {"PGPASSWORD": "", "PGPASSFILE": str(path.with_name("none"))}
    results = [
        cli("link", path, postgres.url, *columns),
        cli(*mine, env=without),
        cli(*mine, env=without | {"PGPASSWORD": password}),
        cli("link", path, postgres.url.replace(password, password + "x"), *columns, "--replace"),
    ]
    assert [result.returncode for result in results] == [0, 1, 0, 1]
    assert "PGPASSWORD" in results[1].stderr and "authentication failed" in results[3].stderr
    assert not any(password in result.stdout + result.stderr for result in results)
    with sqlfim.connect(path) as db:
        (link,) = db.sql("SELECT link FROM sqlfim_store.datasets").fetchall()[0]
    assert "127.0.0.1" in link and password not in link


def test_load_copies_from_a_url(db, postgres, shape):
    table = postgres.create(postgres.shaped(BASKETS[:500], shape))
    db.load(postgres.url, table=table, item="item", basket="id" if shape == "long" else None)
    assert counts(db.mine(table, min_count=5).itemsets()) == brute_force(BASKETS[:500], 5)
    stored = db.sql("SELECT settings FROM sqlfim_store.datasets").fetchall()[0][0]
    assert make_url(postgres.url).password not in stored


def test_a_timeout_leaves_a_run_to_resume(db, postgres):
    table = postgres.create(postgres.shaped(BASKETS[:2000], "lists"))
    postgres.sql(f"CREATE SEQUENCE {table}_pause MINVALUE 0")  # which no snapshot holds still
    postgres.sql(
        f"CREATE VIEW {table}_slow AS SELECT item FROM {table} "
        f"WHERE (SELECT pg_sleep(last_value) FROM {table}_pause)::text = ''"
    )
    db.link(
        f"{postgres.url}?options=-cstatement_timeout%3D1000", table=f"{table}_slow", item="item"
    )
    once(db, "Drawing", lambda: postgres.sql(f"SELECT setval('{table}_pause', 5)"))
    with pytest.raises(sqlfim.StoreError, match="statement timeout"):
        db.mine(min_count=100)
    postgres.sql(f"SELECT setval('{table}_pause', 0)")
    assert counts(db.resume().itemsets()) == brute_force(BASKETS[:2000], 100)


def test_a_foreign_partition_is_sampled_like_any_other(db, postgres):
    rows = "yes 2,{far} | head -n 8000"
    postgres.sql(
        f"""
        CREATE EXTENSION IF NOT EXISTS file_fdw;
        CREATE SERVER files FOREIGN DATA WRAPPER file_fdw;
        CREATE TABLE split (k int, item text[]) PARTITION BY LIST (k);
        CREATE TABLE split_near PARTITION OF split FOR VALUES IN (1);
        CREATE FOREIGN TABLE split_far PARTITION OF split FOR VALUES IN (2)
            SERVER files OPTIONS (program '{rows}', format 'csv');
        INSERT INTO split SELECT 1, '{{near}}' FROM generate_series(1, 32000)
        """
    )
    db.link(postgres.url, table="split", item="item")
    for seed in range(3):
        run = db.mine(min_support=0.1, epsilon=0.5, seed=seed)
        assert run.method == "certified"
        assert counts(run.itemsets())[("far",)] == pytest.approx(8000, rel=0.25)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("boolean", ["true", "false"]),
        ("float4", ["4.99", "1e6", "101"]),
        ("numeric(38, 9)", ["0", "101", "1.10"]),
        ("jsonb", ['"tea"', "7", "true"]),
        ("timestamp", ["2024-01-31 10:00", "2024-02-01 00:00:00.5"]),
        ("bytea", [r"\xff00", r"\xfe00"]),
        ("citext", ["Tea", "tea"]),
    ],
)
def test_link_and_load_spell_items_alike(db, postgres, shape, kind, values):
    table = postgres.create(postgres.shaped([values, values[:1], [values[1], None]], shape))
    postgres.sql("CREATE EXTENSION IF NOT EXISTS citext")
    kind += "[]" * (shape == "lists")
    postgres.sql(f"ALTER TABLE {table} ALTER item TYPE {kind} USING item::text::{kind}")
    columns = {"table": table.upper(), "item": "item", "basket": "id" if shape == "long" else None}
    db.link(postgres.url, "linked", **columns)
    db.load(postgres.url, "loaded", **columns)
    linked, loaded = (
        counts(db.mine(name, min_count=1).itemsets()) for name in ("linked", "loaded")
    )
    assert linked == loaded and len(linked) == 2 ** len(values) - 1


def test_a_list_in_json_is_a_basket(db, postgres):
    postgres.sql("CREATE TABLE carts (item jsonb)")
    postgres.sql("""INSERT INTO carts VALUES ('null'), ('["tea", 7]'), ('["tea"]'), (NULL)""")
    assert db.link(postgres.url, table="carts", item="item").baskets == 4
    assert counts(db.mine(min_count=1).itemsets()) == {("tea",): 2, ("7",): 1, ("7", "tea"): 1}


def test_a_change_of_case_in_citext_is_a_change(db, postgres):
    postgres.sql("CREATE EXTENSION IF NOT EXISTS citext")
    postgres.sql("CREATE TABLE loose AS SELECT 1 AS id, 'tea'::citext AS item")
    db.link(postgres.url, table="loose", basket="id", item="item")
    postgres.sql("UPDATE loose SET item = 'Tea'")
    assert counts(db.mine(min_count=1).itemsets()) == {("Tea",): 1}


def test_a_query_cannot_write_by_way_of_a_function(db, postgres):
    postgres.sql("CREATE SEQUENCE tickets")
    with pytest.raises(sqlfim.InputError, match="read-only"):
        db.load(postgres.url, query="SELECT nextval('tickets') AS id, 'tea' AS item")
