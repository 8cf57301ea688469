import shutil
import subprocess
import sys
import threading
from importlib.resources import files

import duckdb
import pandas as pd
import pytest
from alembic.script import ScriptDirectory
from oracle import cli, counts

import sqlfim
from sqlfim.store import opening, schema


@pytest.fixture
def mined(path):
    with sqlfim.connect(path) as db:
        db.load([["a", "b"], ["a"]], name="shop")
        db.mine(min_count=1)
    return path


def holder(path, read_only=False):
    """Another process that has the file open until its standard input closes."""
    script = f"import duckdb; db = duckdb.connect({str(path)!r}, {read_only}); print(); input()"
    process = subprocess.Popen(
        [sys.executable, "-uc", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    process.stdout.readline()
    return process


def test_the_listed_formats_are_the_migrations():
    revisions = ScriptDirectory(str(files("sqlfim.migrations"))).walk_revisions()
    assert tuple(reversed([script.revision for script in revisions])) == opening.FORMATS


@pytest.mark.parametrize("name", ["sqlfim.duckdb", "sqlfim_store.db", 'it\'s a "file"; --', "md:x"])
def test_any_file_name_works(mined, name, monkeypatch):
    monkeypatch.chdir(mined.parent)
    mined.rename(name)
    with sqlfim.connect(name) as db:
        assert counts(db.mine(min_count=2).itemsets()) == {("a",): 2}
    listed = cli("sql", name, "SELECT count(*) FROM sqlfim.latest_itemsets", "--format", "csv")
    assert listed.stdout.split()[-1] == "1"


def test_a_users_own_tables_are_left_alone(path):
    with duckdb.connect(path) as own:
        own.execute("CREATE TABLE baskets AS SELECT 1 AS id, 'tea' AS item")
    with pytest.raises(sqlfim.StoreError, match="nothing of sqlfim's"):
        sqlfim.connect(path, read_only=True)
    with sqlfim.connect(path) as db:
        db.load(query="FROM baskets", name="baskets", basket="id", item="item")
        db.drop(dataset="baskets")
        assert db.sql("FROM baskets").fetchall() == [(1, "tea")]
        assert db.sql("FROM duckdb_tables() WHERE schema_name = 'main'").shape[0] == 1


@pytest.mark.parametrize("read_only", [False, True])
def test_a_newer_file_is_refused_untouched(mined, read_only):
    with duckdb.connect(mined) as future:
        future.execute("UPDATE sqlfim_store.alembic_version SET version_num = '99'")
    before = mined.read_bytes()
    with pytest.raises(sqlfim.StoreError, match="newer sqlfim"):
        sqlfim.connect(mined, read_only=read_only)
    assert mined.read_bytes() == before


@pytest.fixture
def next_format(tmp_path, monkeypatch):
    """Pretend to be a later sqlfim, whose migration runs the given statements."""

    def install(*statements):
        scripts = shutil.copytree(
            files("sqlfim.migrations"), tmp_path / "migrations", dirs_exist_ok=True
        )
        (scripts / "versions" / "later.py").write_text(
            f"from alembic import op\nrevision, down_revision = 'later', {last!r}\n"
            f"def upgrade():\n    for statement in {statements!r}: op.execute(statement)\n"
        )
        monkeypatch.setattr(schema, "_MIGRATIONS", scripts)
        monkeypatch.setattr(opening, "FORMATS", (*formats, "later"))

    formats, last = opening.FORMATS, opening.FORMATS[-1]
    return install


def test_a_reader_upgrades_an_older_file_once_and_all_or_nothing(mined, next_format):
    next_format("DELETE FROM sqlfim_store.itemsets", "SELECT error('no room')")
    with pytest.raises(sqlfim.SqlfimError, match="no room"):
        sqlfim.connect(mined, read_only=True)
    next_format("CREATE TABLE sqlfim_store.added (x INTEGER)")
    with sqlfim.connect(mined, read_only=True) as db:
        assert db.sql("FROM sqlfim_store.added").fetchall() == []
        assert len(db.run().itemsets()) == 3
        with pytest.raises(sqlfim.StoreError, match="reading only"):
            db.mine(min_count=1)
    upgraded = mined.read_bytes()
    sqlfim.connect(mined, read_only=True).close()
    assert mined.read_bytes() == upgraded


def test_a_lock_is_waited_for_and_then_reported(mined, monkeypatch):
    with holder(mined) as other:
        with monkeypatch.context() as hurried:
            hurried.setattr(opening, "LOCK_WAIT_SECONDS", 0.1)
            with pytest.raises(sqlfim.StoreError, match=rf"locked by .*PID {other.pid}"):
                sqlfim.connect(mined, read_only=True)
        leaving = threading.Timer(0.3, other.communicate, [b"\n"])
        leaving.start()
        sqlfim.connect(mined).close()
        leaving.join()


def test_readers_share_the_file(mined):
    with holder(mined, read_only=True) as other:
        assert cli("itemsets", mined).returncode == 0
        other.communicate(b"\n")


def test_a_result_lasts_until_the_close():
    db = sqlfim.connect()
    db.load([["a"]], name="shop")
    run = db.mine(min_count=1)
    found = run.itemsets()
    del db
    assert counts(found) == {("a",): 1}
    run.store.close()
    with pytest.raises(sqlfim.StoreError, match="closed"):
        run.itemsets()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "There is no file"),
        (lambda path: path.write_text("order,item\n1,tea\n"), "not a DuckDB database"),
        (lambda path: path.write_bytes(b""), "not a DuckDB database"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "Cannot open"),
        (lambda path: path.write_bytes(path.read_bytes()[:12_288] + b"x" * 10**7), "Cannot open"),
    ],
)
@pytest.mark.parametrize("arguments", [["itemsets"], ["mine", "--min-count", 1]])
def test_a_bad_file_gets_one_line(mined, spoil, message, arguments):
    spoil(mined)
    before = mined.exists() and mined.read_bytes()
    result = cli(arguments[0], mined, *arguments[1:])
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert message in result.stderr
    assert (mined.exists() and mined.read_bytes()) == before


def test_a_read_only_file_gets_one_line(mined):
    mined.chmod(0o444)
    # Root may write to any file, unless it gives up that capability.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if mined.stat().st_uid == 0 else []
    arguments = [*unprivileged, sys.executable, "-m", "sqlfim"]
    refused = subprocess.run([*arguments, "mine", mined, "--min-count=1"], capture_output=True)
    assert (refused.returncode, refused.stderr.count(b"\n")) == (1, 1)
    assert b"read-only" in refused.stderr
    assert subprocess.run([*arguments, "itemsets", mined], capture_output=True).returncode == 0


def test_no_export_replaces_another_database(mined, tmp_path):
    with sqlfim.connect() as db, pytest.raises(sqlfim.ConflictError, match="a DuckDB database"):
        db.export(db.sql("SELECT ?, ?", [1, 2]), mined, format="csv")


def test_sql_reads_a_frame_or_a_result_that_is_passed_to_it(mined):
    prices = pd.DataFrame({"item": ["a", "b"], "price": [2, 5]})
    query = "SELECT item, price * count FROM found JOIN prices ON items = [item] ORDER BY item"
    with sqlfim.connect(mined) as db:
        rows = db.sql(query, found=db.run().itemsets(), prices=prices)
        doubled = db.sql(query, found=db.run().itemsets(), prices=prices.assign(price=4), limit=1)
        assert (rows.fetchall(), doubled.fetchall()) == ([("a", 4), ("b", 5)], [("a", 8)])
        assert len(sqlfim.connect().sql("FROM found", found=db.run().itemsets())) == 3
        db.sql("CREATE TABLE kept AS FROM prices", prices=prices)
        assert len(db.sql("FROM kept")) == 2
        with pytest.raises(sqlfim.QueryError, match="prices"):
            db.sql("FROM prices")
