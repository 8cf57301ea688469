import os
import random
import signal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from oracle import brute_force, cli, counts, random_baskets

import sqlfim
from sqlfim.parameters import Question
from sqlfim.remote import executor
from sqlfim.runs.selecting import select
from sqlfim.sampling.order import random_order

BASKETS = random_baskets(random.Random(4), baskets=8000)


def test_a_dataframe_is_linked_for_as_long_as_the_process_lasts(path, spark):
    long = spark.session.table(spark.create(spark.shaped(BASKETS, "long")))
    frame = long.groupBy("id").agg({"item": "collect_list"}).toDF("id", "the.items")
    with sqlfim.connect(path) as db:
        db.link(frame, name="frame", item="the.items")
        run = db.mine(min_support=0.1, epsilon=0.5, verify=True)
        assert run.sample_size and counts(run.itemsets()) == brute_force(BASKETS, 800)
    assert "Link it again" in cli("mine", path, "--min-count", 5).stderr


def test_a_shuffled_dataframe_keeps_its_positions_between_draws(db, spark):
    frame = spark.session.table(spark.create(pa.table({"item": BASKETS}))).repartition(5)
    selection = select(db.store, db.link(frame, item="item"), Question(min_count=1))
    with random_order(selection, 1, 500) as order:
        drawn = db.store.arrow(order.baskets(0, len(BASKETS)))["head"].to_pylist()
        assert len(order.layers) == 3
    bit = {label: 1 << code for code, label in enumerate(selection.labels)}
    assert sorted(drawn) == sorted(sum(map(bit.get, set(basket))) for basket in BASKETS)


def test_the_command_mines_through_spark_connect(path, spark):
    baskets = BASKETS * 15
    table = spark.create(pa.table({"item": baskets}))
    url = f"{spark.connect_url}/;x-api-key=opensesame"
    linked = cli("link", path, url, "--table", table, "--item", "item")
    assert "120,000 baskets of 12 items" in linked.stderr
    mined = cli("mine", path, "--min-support", "10%")
    assert mined.returncode == 0, mined.stderr
    with sqlfim.connect(path) as db:
        assert counts(db.run().itemsets()) == brute_force(baskets, 12_000)
        assert "opensesame" not in db.sql("SELECT link FROM sqlfim_store.datasets").fetchall()[0][0]


@pytest.mark.parametrize("activity", ["Drawing", "Verifying"])
def test_a_table_that_changes_under_a_run_fails_it(db, spark, activity):
    table = spark.link(db, BASKETS, "lists")

    def progress(text):
        if text.startswith(activity):
            db.store.progress = None
            file = min(Path(table.split("`")[1]).glob("*.parquet"))
            # Same size, other items: Spark's own listing of the files cannot notice.
            data = file.read_bytes()
            assert b"i7" in data
            file.write_bytes(data.replace(b"i7", b"i8"))
            assert pq.read_table(file).num_rows == 4000

    db.store.progress = progress
    with pytest.raises(sqlfim.ConflictError, match="changed while"):
        db.mine(min_count=100)
    assert db.sql("SELECT status FROM sqlfim.runs").fetchall() == [("failed",)]


def test_the_answer_is_exact_when_an_executor_is_killed(db, spark, tmp_path, monkeypatch):
    spark.link(db, BASKETS, "long")
    victim = tmp_path / "victim"

    def count_and_die_once(job, batches):
        """The first task to have sent some counts kills the executor that it runs in."""
        from sqlfim.remote.executor import count

        for batch in count(job, batches):
            yield batch
            if not victim.exists():
                daemon = Path(f"/proc/{os.getppid()}/stat").read_text()
                java = int(daemon.rpartition(")")[2].split()[1])
                assert b"ExecutorBackend" in Path(f"/proc/{java}/cmdline").read_bytes()
                victim.write_text(str(java))
                os.kill(java, signal.SIGKILL)

    count_and_die_once.__module__ = "__main__"  # so that it is sent by value
    monkeypatch.setattr(executor, "count", count_and_die_once)
    run = db.mine(min_count=100)
    assert not Path(f"/proc/{victim.read_text()}").exists()
    assert counts(run.itemsets()) == brute_force(BASKETS, 100)


@pytest.mark.parametrize("collected", [False, True])
def test_a_collation_joins_no_items_and_no_baskets(db, spark, collected):
    rows = spark.session.sql(
        "SELECT id COLLATE UTF8_LCASE AS id, item COLLATE UTF8_LCASE AS item "
        "FROM VALUES ('a', 'Tea'), ('A', 'tea'), ('b', 'tea') AS rows (id, item)"
    )
    if collected:
        db.link(rows.selectExpr("array(item) AS item"), item="item")
    else:
        db.link(rows, basket="id", item="item")
    assert counts(db.mine(min_count=1).itemsets()) == {("Tea",): 1, ("tea",): 2}
