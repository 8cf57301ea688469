import csv
import json
import math
import os
import re
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from oracle import cli, command

import sqlfim
from sqlfim.analysis.tables import table

LABELS = [
    "a,b",
    'say "hi"',
    "two\nlines",
    "<b>x</b>",
    "[red]",
    "=1+1",
    "@x",
    "\x1b[2J",
    "007",
    "茶",
]
SEGMENTS = ["=cmd()", "'=kept", "+x", "-5", "'tis", None]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files and limits")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A file whose run has every awkward label and segment."""
    path = tmp_path_factory.mktemp("exports") / "shop.duckdb"
    rows = [{"items": [label, "z"], "shop": shop} for label in LABELS for shop in SEGMENTS]
    with sqlfim.connect(path) as db:
        db.load(pa.Table.from_pylist(rows), item="items", keep="shop")
        db.mine(min_count=1, by="shop")
    return path


@pytest.fixture
def reader(shop):
    with sqlfim.connect(shop, read_only=True) as db:
        yield db


def strictly(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def unescaped(cell):
    return re.sub(r"^'('*\s*[=+@-])", r"\1", cell)


def read_back(path, schema):
    """An export's rows, read as docs/results.md says."""
    if path.suffix == ".parquet":
        return pq.read_table(path).to_pylist()
    with path.open(newline="", encoding="utf-8") as file:
        if path.suffix == ".csv":
            kinds = {pa.string(): unescaped, pa.float64(): float}
            return [
                {
                    name: kinds.get(schema.field(name).type, strictly)(cell) if cell else None
                    for name, cell in row.items()
                }
                for row in csv.DictReader(file)
            ]
        rows = strictly(file.read()) if path.suffix == ".json" else map(strictly, file)
        return [row | {"conviction": float(row["conviction"])} for row in rows]


@pytest.mark.parametrize("ending", ["csv", "json", "jsonl", "parquet"])
def test_exports_read_back_without_loss(reader, tmp_path, ending):
    rules, offers = reader.run().rules(min_confidence=0), reader.run().recommend("z")
    assert (math.inf,) in rules.select("conviction").fetchall()
    assert {item for (item,) in offers.select("item").fetchall()} == set(LABELS)
    assert {segment for (segment,) in offers.select("segment").fetchall()} == set(SEGMENTS)
    for rows in (rules, offers):
        reader.export(rows, tmp_path / f"it's.{ending}")
        expected = rows.to_arrow_table()
        assert read_back(tmp_path / f"it's.{ending}", expected.schema) == expected.to_pylist()


def test_no_csv_cell_is_a_formula(reader, tmp_path):
    reader.export(
        reader.run().recommend("z").select("segment, item, antecedent"), tmp_path / "o.csv"
    )
    with (tmp_path / "o.csv").open(newline="", encoding="utf-8") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {cell for cell in cells if cell.startswith(tuple("=+-@"))} == {"-5"}
    assert {"'=cmd()", "''=kept", "'=1+1", "'tis"} <= cells


def test_a_table_shows_labels_as_plain_text(shop):
    shown = cli("itemsets", shop, "--limit", 999, "--max-size", 1, encoding="utf-8").stdout
    assert "\x1b" not in shown
    for cell in [
        '{"a,b"}',
        r"{two\nlines}",
        "{<b>x</b>}",
        "{[red]}",
        "{=1+1}",
        r"{\x1b[2J}",
        "{茶}",
    ]:
        assert cell in shown


@posix
def test_an_export_to_a_terminal_cannot_drive_it(shop):
    screen, terminal = os.openpty()
    query = "SELECT chr(27) || '[2J' AS label"
    subprocess.run(command("sql", shop, query, "--format", "csv"), stdout=terminal, check=True)
    os.close(terminal)
    with os.fdopen(screen, "rb", 0) as shown:
        assert shown.read(1000).split() == [b"label", rb"\x1b[2J"]


def test_a_table_drops_only_what_says_nothing(memory):
    rows = memory.sql("SELECT i, NULL AS never, nullif(i > 3, false) AS late FROM range(5) t(i)")
    first = table(rows, 2)
    assert (first.text().split("\n")[0], first.shown, first.total) == ("i  late", 2, 5)
    assert table(memory.sql("SELECT '茶' AS a, 1 AS b")).text() == "a   b\n--  -\n茶  1\n"


def test_an_empty_result_keeps_its_columns(mined, memory, tmp_path):
    rows = mined("a b", min_support=1).itemsets()
    for ending in ("csv", "json", "parquet"):
        memory.export(rows, tmp_path / f"none.{ending}")
    assert (tmp_path / "none.csv").read_text().split() == [",".join(rows.columns)]
    assert strictly((tmp_path / "none.json").read_text()) == []
    assert pq.read_table(tmp_path / "none.parquet").column_names == rows.columns


def test_an_export_never_replaces_the_database_or_a_source(db, path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("loaded.csv", "streamed.csv"):
        (tmp_path / name).write_text("a,b,c\na\nb,c\n")
    db.load("loaded.csv", layout="lines")
    db.stream("s", min_support=0.5, window=10).feed("streamed.csv", layout="lines")
    run = db.mine(min_count=1)
    (tmp_path / "soft.csv").symlink_to(path)
    (tmp_path / "hard.csv").hardlink_to("loaded.csv")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    for output in (path.name, f"{path}.wal", "loaded.csv", "streamed.csv", "soft.csv", "hard.csv"):
        with pytest.raises(sqlfim.ConflictError, match="another --output"):
            db.export(run.itemsets(), output, format="csv")
        with pytest.raises(sqlfim.ConflictError, match="another --output"):
            run.report(output)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_failed_export_leaves_the_old_file(memory, tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("old")
    rows = memory.sql("SELECT if(i < 500_000, i, error('late')) FROM range(600_000) t(i)")
    with pytest.raises(sqlfim.SqlfimError, match="late"):
        memory.export(rows, output)
    assert (list(tmp_path.iterdir()), output.read_text()) == ([output], "old")


@posix
def test_an_export_without_room_leaves_no_file(shop, tmp_path):
    import resource

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    done = cli("rules", shop, "--output", tmp_path / "out.csv", preexec_fn=little_room)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith("Error: ")
    assert list(tmp_path.iterdir()) == []


@posix
def test_an_export_keeps_permissions_and_writes_into_a_pipe(memory, tmp_path):
    private, pipe = tmp_path / "private.csv", tmp_path / "pipe.csv"
    private.touch(0o600)
    memory.export(memory.sql("SELECT 1 AS a"), private)
    assert (private.stat().st_mode & 0o777, private.read_text()) == (0o600, "a\n1\n")
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as end:
        memory.export(memory.sql("SELECT 1 AS a"), pipe)
        assert (end.read(), pipe.is_fifo()) == ("a\n1\n", True)


@pytest.mark.parametrize(
    ("output", "message"), [("out.doc", "give a --format"), ("nowhere/out.csv", "Cannot write")]
)
def test_a_bad_output_is_named(memory, tmp_path, output, message):
    with pytest.raises(sqlfim.SqlfimError, match=message):
        memory.export(memory.sql("SELECT 1"), tmp_path / output)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows reports a closed pipe otherwise")
@pytest.mark.parametrize("format", ["table", "csv"])
def test_a_closed_pipe_gives_one_line(shop, format):
    gone, pipe = os.pipe()
    os.close(gone)
    arguments = command("sql", shop, "SELECT 1", "--format", format)
    done = subprocess.run(arguments, stdout=pipe, stderr=subprocess.PIPE, text=True)
    os.close(pipe)
    assert done.stderr == "Error: The output is incomplete: its reader closed the pipe.\n"
