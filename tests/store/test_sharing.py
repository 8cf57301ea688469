"""Sharing a file with other processes, and its settings with the user's own connections."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from oracle import brute_force, counts

import sqlfim
from sqlfim.store import opening

BASKETS = [["a", "B", "b", f"rare {n % 80}", *["c"] * (n % 3 == 0)] for n in range(400)]


def is_locked(path):
    script = f"import fcntl; fcntl.lockf(open({str(path)!r}, 'r+b'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    return subprocess.run([sys.executable, "-Sc", script], capture_output=True).returncode != 0


def test_a_second_connection_keeps_the_lock(path):
    with sqlfim.connect(path):
        sqlfim.connect(path).close()
        assert is_locked(path)
    assert not is_locked(path)


def test_a_hard_link_is_the_same_database(path):
    with sqlfim.connect(path) as db:
        (link := path.with_name("link.duckdb")).hardlink_to(path)
        with sqlfim.connect(link) as other:
            other.load(BASKETS, name="shop")
        assert is_locked(path) and db.mine(min_count=400).baskets == 400


def test_the_lock_of_a_users_own_connection_is_kept(path):
    with duckdb.connect(path):
        sqlfim.connect(path).close()
        assert is_locked(path)
    with duckdb.connect() as own:
        own.execute(f"ATTACH '{path}'")
        with pytest.raises(sqlfim.StoreError, match="already open in this process"):
            sqlfim.connect(path)
        assert is_locked(path)


def test_an_export_to_a_held_database_keeps_its_lock(path, tmp_path):
    other = tmp_path / "other.csv"
    with sqlfim.connect(path) as db, duckdb.connect(f"duckdb:{other}"):
        for target in (path, other):
            with pytest.raises(sqlfim.ConflictError, match="database"):
                db.export(db.sql("SELECT 1"), target, format="csv")
            assert is_locked(target)


def test_a_lock_is_waited_for_as_windows_reports_it(path, monkeypatch):
    sqlfim.connect(path).close()
    message = (
        f'IO Error: Cannot open file "{path}": The process cannot access the file.\n\n'
        "File is already open in \nC:\\Python\\python.exe (PID 77)"
    )
    connect, refusals = duckdb.connect, [duckdb.IOException(message)] * 3

    def busy(*arguments, **options):
        if refusals:
            raise refusals.pop()
        return connect(*arguments, **options)

    def unshared(self, *arguments, opened=Path.open, **options):
        if self == path:
            raise PermissionError(13, "Permission denied")
        return opened(self, *arguments, **options)

    monkeypatch.setattr(duckdb, "connect", busy)
    monkeypatch.setattr(Path, "open", unshared)
    sqlfim.connect(path).close()
    refusals += [duckdb.IOException(message)] * 3
    monkeypatch.setattr(opening, "LOCK_WAIT_SECONDS", 0)
    with pytest.raises(sqlfim.LockedError, match=r"python.exe \(PID 77\)"):
        sqlfim.connect(path)


@pytest.mark.parametrize("through", ["their own connection", "db.sql"])
def test_a_users_settings_change_no_answer(path, through):
    settings = {
        "default_order": "desc",
        "default_null_order": "nulls_first",
        "default_collation": "nocase",
        "integer_division": True,
        "preserve_insertion_order": False,
        "TimeZone": "America/New_York",
        "arrow_large_buffer_size": True,
    }
    with duckdb.connect(path) as own, sqlfim.connect(path) as db:
        for name, value in settings.items():
            if through == "db.sql":
                db.sql(f"SET SESSION {name} = '{value}'")
            else:
                own.execute(f"SET GLOBAL {name} = '{value}'")
        db.load(BASKETS, name="shop")
        run = db.mine(min_count=5)
        assert counts(run.itemsets()) == brute_force(BASKETS, 5)
        assert run.itemsets(contains="c").select("support").fetchall()[0] == (134 / 400,)
        stream = db.stream("clicks", min_support=0.01, window=400)
        stream.push(BASKETS)
        assert counts(stream.itemsets()) == brute_force(BASKETS, 4)


def test_shared_settings_are_put_back_by_the_last_to_close(path):
    def settings():
        return own.sql("SELECT name, value FROM duckdb_settings() ORDER BY name").fetchall()

    with duckdb.connect(path) as own:
        own.execute("SET memory_limit = '1GB'; SET threads = 3; SET disabled_optimizers = 'top_n'")
        before = settings()
        first = sqlfim.connect(path, threads=1, memory_limit="200MB")
        second = sqlfim.connect(path, threads=2)
        with second.store.joining_in_order():
            pass
        first.close()
        assert second.sql("SELECT current_setting('threads')").fetchall() == [(2,)]
        second.close()
        assert settings() == before
