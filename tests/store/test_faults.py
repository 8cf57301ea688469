"""Kills, interrupts and a full disk, really caused, in processes of their own."""

import gzip
import resource
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from oracle import cli, command

import sqlfim

VIEWS = ("datasets", "baskets", "items", "itemsets", "rules")


def contents(path):
    with sqlfim.connect(path) as db:
        tables = db.sql("SELECT schema_name, table_name FROM duckdb_tables() ORDER BY ALL")
        stored = db.sql("SELECT count(*) FROM sqlfim_store.baskets").fetchall()
        views = [db.sql(f"FROM sqlfim.{view} ORDER BY ALL").fetchall() for view in VIEWS]
        return tables.fetchall(), stored, views


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    rng = np.random.default_rng(1)
    file = tmp_path_factory.mktemp("orders") / "orders.parquet"
    rows = 1_200_000
    pq.write_table(
        pa.table({"id": np.arange(rows) // 6 + 10, "item": rng.integers(500, size=rows)}), file
    )
    return file


@pytest.fixture
def shop(path):
    with sqlfim.connect(path) as db:
        db.load([[f"i{item}" for item in range(17)], ["i0", "i1"], ["i0"]], name="shop")
        db.mine(min_count=2)
    return path


def work(kind, path, orders):
    """A command, and a step of it that comes after it has begun to write and before it commits."""
    if kind == "mine":
        return command("mine", path, "--min-count", 1, "--trace"), "store/save_itemsets"
    options = ["--name", "shop", f"--{kind}", "--basket", "id", "--item", "item", "--trace"]
    return command("load", path, orders, *options), "store/save_items"


def stopping_at(step, sent, arguments):
    """The same command, in a process that signals itself once that step has run."""
    script = (
        "import os; from sqlfim.cli import main, terminal\n"
        f"def stop(ran): ran.step == {step!r} and os.kill(os.getpid(), {int(sent)})\n"
        "terminal._print_step = stop\n"
        "main.main()"
    )
    return [sys.executable, "-c", script, *arguments[3:]]


@pytest.mark.parametrize("kind", ["append", "replace", "mine"])
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_signal_leaves_nothing_half_done(shop, orders, kind, sent, status):
    before = contents(shop)
    arguments, step = work(kind, shop, orders)
    result = subprocess.run(stopping_at(step, sent, arguments), capture_output=True, text=True)
    assert result.returncode == status
    assert "Traceback" not in result.stderr
    assert contents(shop) == before


def with_room_for(size):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)  # so that a write fails, as on a full disk
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return limit


@pytest.mark.parametrize("kind", ["append", "replace", "mine"])
def test_a_full_disk_leaves_nothing_half_done(shop, orders, kind):
    before = contents(shop)
    arguments = work(kind, shop, orders)[0][:-1]
    full = with_room_for(shop.stat().st_size)
    result = subprocess.run(arguments, capture_output=True, text=True, preexec_fn=full)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert contents(shop) == before
    if kind == "mine":
        assert "131,071 itemsets" in cli("resume", shop).stderr


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGINT, "full disk"])
@pytest.mark.parametrize("is_old", [False, True])
def test_making_or_upgrading_a_schema_is_all_or_nothing(path, fault, is_old):
    def tables():
        with duckdb.connect(path) as raw:
            return raw.sql("SELECT sql, estimated_size FROM duckdb_tables() ORDER BY 1").fetchall()

    if is_old:
        path.write_bytes(
            gzip.decompress((Path(__file__).parent / "formats/1.duckdb.gz").read_bytes())
        )
    with duckdb.connect(path) as own:
        own.execute("CREATE TABLE mine AS SELECT 1")
    before = tables()
    script = "import os, resource, sqlfim; from sqlfim.store import schema\n"
    if fault == "full disk":
        script += "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))\n"
    else:
        script += (
            "def stopped(connection, folder, run=schema.run_script):\n"
            "    run(connection, folder)\n"
            f"    folder == 'views' and os.kill(os.getpid(), {int(fault)})\n"
            "schema.run_script = stopped\n"
        )
    script += f"sqlfim.connect({str(path)!r})"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode != 0
    assert tables() == before
    with sqlfim.connect(path) as db:
        assert db.sql("FROM mine").fetchall() == [(1,)]
        assert db.load([["a"]], name="shop").baskets == 1


def test_ctrl_c_stops_a_running_query(shop):
    arguments = command(
        "sql", shop, "SELECT sum(hash(range)) FROM range(10_000_000_000_000)", "--trace"
    )
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        process.stderr.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.5)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(20) == 130
        finally:
            process.kill()
        assert "Traceback" not in process.stderr.read()


def test_limits_on_memory_and_threads_are_set(shop):
    query = "SELECT current_setting('threads'), current_setting('memory_limit')"
    result = cli("sql", shop, query, "--threads", 1, "--memory-limit", "100MiB", "--format", "csv")
    assert result.stdout.splitlines()[1].replace('"', "") == "1,100.0 MiB"
    refused = cli("mine", shop, "--min-count", 1, "--memory-limit", "lots")
    assert (refused.returncode, refused.stderr.count("\n")) == (2, 1)
