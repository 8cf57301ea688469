"""A file that a release wrote opens whole, and goes on as it would have under that release."""

import gzip
import json
import runpy
import subprocess
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest
from oracle import brute_force, command, counts

import sqlfim

STORED = Path(__file__).parent / "formats"
RELEASED = [path.name.split(".")[0] for path in STORED.glob("*.duckdb.gz")]
record = SimpleNamespace(**runpy.run_path(str(STORED / "record.py")))
ORDERS = list(map(record.basket, range(6000)))


@pytest.fixture(params=RELEASED)
def recorded(request, path):
    """Puts the stored file at `path`, beside its source. Gives what its release saw in it."""
    path.write_bytes(gzip.decompress((STORED / f"{request.param}.duckdb.gz").read_bytes()))
    record.write_orders(path.with_name("orders.csv"), range(3000))
    with duckdb.connect(path) as raw:
        raw.execute(
            "UPDATE sqlfim_store.stream_sources SET path = replace(path, ?, ?)",
            [str(record.FOLDER), str(path.parent)],
        )
    return json.loads(gzip.decompress((STORED / f"{request.param}.json.gz").read_bytes()))


def assert_same(db, expected):
    for view, rows in record.contents(db).items():
        assert expected[view], f"nothing was recorded for {view}"
        assert rows == expected[view], view


def test_it_opens_whole_and_goes_on_as_it_would_have(recorded, path):
    with sqlfim.connect(path) as db:
        assert_same(db, recorded["stored"])
        assert counts(db.run(1).itemsets()) == brute_force(ORDERS[:3000], 30)
        assert (db.run(3).method, db.run(5).status) == ("certified", "unfinished")
        assert len(db.run(4).rules()) == len(db.run(1).rules().filter("count >= 300")) > 0
        record.go_on(db, path.parent)
        assert_same(db, recorded["later"])
        assert counts(db.stream("fixed").itemsets()) == brute_force(ORDERS[-2500:], 250)


def test_it_ends_with_the_schema_of_a_new_file(recorded, path):
    def schema(db):
        columns = "schema_name, table_name, column_index, column_name, data_type, is_nullable"
        queries = [
            f"SELECT {columns} FROM duckdb_columns() WHERE NOT internal",
            "SELECT sql FROM duckdb_views() WHERE NOT internal",
            "SELECT sequence_name FROM duckdb_sequences()",
            "SELECT function_name, macro_definition FROM duckdb_functions() WHERE NOT internal",
            "FROM sqlfim_store.alembic_version",
        ]
        return [db.sql(f"{query} ORDER BY ALL").fetchall() for query in queries]

    with sqlfim.connect(path) as upgraded, sqlfim.connect() as new:
        upgraded.drop(dataset="orders")
        upgraded.drop(dataset="plain")
        assert schema(upgraded) == schema(new)


def test_its_files_are_still_known(recorded, path):
    with sqlfim.connect(path) as db:
        db.stream("fixed").feed(path.with_name("orders.csv"), **record.COLUMNS)
        assert db.stream("fixed").baskets == 3000
        record.write_orders(path.with_name("orders 2.csv"), range(3000, 3010))
        loaded = db.load(path.with_name("*.csv"), name="orders", append=True, **record.COLUMNS)
        assert loaded.baskets == 3010


def test_a_write_protected_one_is_read_and_left_as_it_is(recorded, path):
    path.chmod(0o444)
    before = path.read_bytes()
    # Root may write to any file, unless it gives up that capability.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if path.stat().st_uid == 0 else []
    arguments = command("itemsets", path, "--run", 1, "--format", "jsonl")
    listed = subprocess.run([*unprivileged, *arguments], capture_output=True, text=True)
    assert listed.returncode == 0, listed.stderr
    rows = map(json.loads, listed.stdout.splitlines())
    assert {tuple(row["items"]): row["count"] for row in rows} == brute_force(ORDERS[:3000], 30)
    assert path.read_bytes() == before
