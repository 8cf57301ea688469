import os
import pty
import shlex
import subprocess
import sys
from inspect import signature
from pathlib import Path

import pytest
import typer
from oracle import cli, command
from typer.testing import CliRunner

import sqlfim
from sqlfim.cli.main import app
from sqlfim.ingest.options import ReadOptions

COMMANDS = typer.main.get_command(app).commands
REFERENCE = Path(__file__).parents[2] / "docs" / "cli.md"


def test_the_demo_and_all_that_it_suggests(tmp_path):
    demo = cli("demo", "my shop.duckdb", "--baskets", 600_000, cwd=tmp_path)
    assert demo.returncode == 0, demo.stderr
    with sqlfim.connect(tmp_path / "my shop.duckdb", read_only=True) as db:
        methods = db.sql("SELECT method FROM sqlfim.runs ORDER BY run_id").fetchall()
        assert methods == [("vista",), ("certified",), ("exact",)]
    suggested = demo.stdout.split("Try next:")[1].strip().splitlines()
    assert len(suggested) > 3
    for line in suggested:
        result = cli(*shlex.split(line)[1:], cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        assert "report" in line or result.stdout.count("\n") > 3


def test_a_session(path, tmp_path):
    (tmp_path / "shop.txt").write_text("tea milk\ntea milk\ntea\nrum\n" * 50)
    assert cli("load", path, tmp_path / "shop.txt").returncode == 0
    mined = cli("mine", path, "--min-support", "50%", "--trace", "--format", "jsonl")
    assert len(mined.stdout.splitlines()) == 3
    assert "-- mining/count_heads: " in mined.stderr
    assert "3 itemsets from 200 baskets" in mined.stderr

    assert "2,000 baskets" in cli("generate", path, "--scale", "shop", "--baskets", 2000).stderr
    ambiguous = cli("mine", path, "--min-support", "50%")
    assert (ambiguous.returncode, "'shop_large'" in ambiguous.stderr) == (2, True)
    assert cli("drop", path, "--dataset", "shop").returncode == 0
    info = cli("info", path).stdout
    assert [line.split()[0] for line in info.splitlines() if "shop" in line] == ["shop_large", "1"]

    sampled = "--min-support 0.4 --epsilon 0.5"
    assert cli("mine", path, *sampled.split(), "--seed", 1).returncode == 0
    assert '"false_negatives":0' in cli("evaluate", path, "--format", "jsonl").stdout.replace(
        " ", ""
    )
    assert "balanced" in cli("bounds", path, *sampled.split()).stdout
    assert "smallest sample" in cli("oracle", path, *sampled.split(), "--trials", 1).stderr
    assert "just_below" in cli("profile", path, "--epsilon", "1%").stdout

    assert "reading only" in cli("sql", path, "CREATE TABLE mine AS SELECT 1").stderr
    assert cli("sql", path, "CREATE TABLE mine AS SELECT 1", "--write").returncode == 0
    assert cli("drop", path, "--run", 1).returncode == 0
    assert "no run 1" in cli("itemsets", path, "--run", 1).stderr
    assert "no unfinished run" in cli("resume", path).stderr


def test_progress_shows_on_a_terminal(path):
    screen, terminal = pty.openpty()
    arguments = command("generate", path, "--baskets", 1000)
    subprocess.run(arguments, stderr=terminal, env=os.environ | {"TERM": "xterm"}, check=True)
    assert b"0:00:0" in os.read(screen, 100_000)


def test_help_imports_no_engine():
    script = "import sys, sqlfim.cli.main; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"duckdb", "sqlalchemy", "numpy", "pyarrow"} & set(imported)


def test_help_is_plain_in_any_code_page():
    shown = cli("oracle", "--help", env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert shown.returncode == 0 and "--trials" in shown.stdout and "bool" not in shown.stdout


def test_the_version_is_the_packages():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"sqlfim {sqlfim.__version__}\n"
    assert f"## {sqlfim.__version__}" in (REFERENCE.parents[1] / "CHANGELOG.md").read_text("utf-8")


def test_a_command_that_fails_leaves_no_new_file(path):
    assert CliRunner().invoke(app, ["generate", str(path), "--baskets", "0"]).exit_code
    assert not list(path.parent.iterdir())


def shown_options(name):
    return [p for p in COMMANDS[name].params if p.param_type_name == "option" and not p.hidden]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_documented(name):
    assert f"sqlfim {name}" in COMMANDS[name].help
    section = REFERENCE.read_text("utf-8").split(f"## `sqlfim {name}`")[1].split("\n## ")[0]
    options = [spelling for option in shown_options(name) for spelling in option.opts]
    assert [option for option in options if option not in section] == []


def options_of(method):
    """The names that a method takes. Its `**options` are those of `load` for reading a source."""
    parameters = signature(method).parameters
    return {
        *parameters,
        *(ReadOptions.declared() if parameters.keys() & {"options", "reading"} else ()),
    }


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_a_twin_with_the_same_options(name):
    owner = next(
        kind for kind in (sqlfim.Database, sqlfim.Run, sqlfim.Stream) if hasattr(kind, name)
    )
    twin = getattr(owner, name)
    typed = {option.name for option in shown_options(name)}
    taken = options_of(twin) | options_of(sqlfim.connect) | options_of(sqlfim.Database.export)
    if owner is not sqlfim.Database:
        taken |= {"run", "stream"}  # which choose the object that has the twin
    if name == "sql":
        taken.add("write")  # which is the opposite of `read_only`
    if name == "stream":
        taken |= options_of(sqlfim.Stream.feed)
    if name in ("mine", "resume", "stream"):
        taken.add("limit")  # their twins give a run or a stream, and no rows
    assert typed - taken == set()

    keywords = {p.name for p in signature(twin).parameters.values() if p.kind == p.KEYWORD_ONLY}
    assert keywords - typed == set()
