"""Other miners' formats, Python's own data, and what a source must never open or repeat."""

import bz2
import io
import os
import subprocess
import sys
from datetime import date, datetime
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

import sqlfim
from sqlfim import InputError
from sqlfim.ingest import DoubtError, text
from sqlfim.ingest.options import ReadOptions
from sqlfim.ingest.reading import read

ARFF = """% A shop.
@RELATION shop
@attribute 'rye bread' {0, 1}
@attribute jam numeric
@attribute "tea" {0,1}

@DATA
"""
BASKETS = [["jam", "rye bread"], ["tea"], [], ["jam", "tea"]]
FLAGS = np.array([[1, 1, 0], [0, 0, 1], [0, 0, 0], [0, 1, 1]])
INDICES = [["0", "1"], ["2"], [], ["1", "2"]]


@pytest.mark.parametrize(
    "rows",
    [
        "1,1,0\n0, ?, '1'\n% none\n0,0,0\n0,1,1, {2}\n",
        "{0 1, 1 1}\n{2 '1'}\n{}\n{1 1,2 1}\n",
    ],
    ids=["dense", "sparse"],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_arff(load, rows, line_end):
    assert load((ARFF + rows).replace("\n", line_end), "data.arff") == BASKETS


def test_arff_categories_across_blocks(load, small_batches):
    header = "@relation r\n" + "".join(f"@attribute a{n} {{no,'x, y'}}\n" for n in range(60))
    rows = "@data\n" + "{0 'x, y', 1 ?}\n" * 200
    basket = sorted(["a0=x, y", *(f"a{n}=no" for n in range(2, 60))])
    assert load(header + rows, "data", layout="categorical") == [basket] * 200


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (ARFF + "1,0\n", "3 columns, but has 2"),
        (ARFF + "{3 1}", "no attribute 3"),
        (ARFF, "no bask"),
    ],
)
def test_bad_arff_is_refused(load, source, message):
    with pytest.raises(InputError, match=message):
        load(source, "data.arff")


def test_orange(load):
    table = "who\trye bread\tjam\ttea\nstring\td\t0 1\tc\nmeta\t\t\t\n"
    table += "al\t1\t1\t?\nal\t\t0\t1\nbo\t0\t0\t0\ncy\t?\t1\t1\n"
    assert load(table, "data.tab") == BASKETS
    baskets = 'rye bread=2, jam\n"tea"=1.5\njam = 3|tea\n'
    assert load(baskets, "data.basket") == [basket for basket in BASKETS if basket]


def test_spmf_utilities_are_values(load, memory):
    assert load("@ITEM=1=rye\n1 2:7:4 3\n# note\n2 3:1.5:2 -0.5\n", "data.txt") == [
        ["2", "rye"],
        ["2", "3"],
    ]
    found = memory.mine(min_count=1, max_size=1).itemsets().select("items[1], value")
    assert dict(found.fetchall()) == {"rye": 4, "2": 5, "3": -0.5}
    with pytest.raises(InputError, match="'2 3:5:5'"):
        load("1 2:7:4 3\n2 3:5:5\n", "data.txt")


@pytest.mark.parametrize(
    "start", ["1 2 -1 3 -1 -2", "@ITEM=1=a\n<0> 1 -1 -2", "1[5] -1 -2 SUtility:5"]
)
@pytest.mark.parametrize("layout", [None, "lines"])
def test_spmf_sequences_are_refused(load, start, layout):
    with pytest.raises(InputError, match="sequences") as refusal:
        load(start + "\n2 -1 -2\n", "data.txt", layout=layout)
    assert not isinstance(refusal.value, DoubtError)


@pytest.mark.parametrize(
    "made",
    [
        *(sparse.csr_matrix, sparse.coo_array, sparse.csc_matrix, np.array, pd.DataFrame),
        lambda flags: flags.astype(bool),
        lambda flags: pd.DataFrame(flags.astype(bool)),
        lambda flags: sparse.csr_array(flags * 3.0 - (flags == 0)),
    ],
)
def test_matrices_of_flags(load, made):
    assert load(made(FLAGS)) == INDICES


def test_arrays_and_frames(load):
    padded = np.array([["jam", "rye bread", np.nan], ["tea", None, np.nan]], dtype=object)
    assert load(padded) == BASKETS[:2]
    assert load(np.array([[7, 8, np.nan], [8, np.nan, np.nan]])) == [["7", "8"], ["8"]]
    assert load(np.array([[5, 7], [5, 8], [6, 8]]), basket=1, item=2) == [["7", "8"], ["8"]]
    assert load(pd.DataFrame(FLAGS * 2, columns=[101, 7, 55]))[:2] == [["101", "7"], ["55"]]


def test_arrow_streams_list_views_and_any_bzip2(load):
    views = pa.ListViewArray.from_arrays([1, 0, 0, 0], [2, 1, 0, 2], ["tea", "jam", "rye bread"])
    table = pa.table({"items": views})
    with pa.ipc.new_stream(stream := io.BytesIO(), table.schema) as writer:
        writer.write_table(table)
    assert load(table) == load(stream.getvalue(), "data.arrows") == BASKETS
    for level in (1, 9):
        assert load(bz2.compress(b"jam,rye bread\ntea\n", level)) == BASKETS[:2]


@pytest.mark.parametrize("as_file", [False, True])
def test_periods_and_intervals_are_spelled_as_pandas_prints_them(load, as_file):
    frame = pd.DataFrame(
        {
            "month": pd.PeriodIndex(["2011-10", None], freq="M"),
            "size": pd.qcut([1, 3], 2, precision=1),
        }
    )
    if as_file:
        frame = frame.astype({"size": frame["size"].cat.categories.dtype}).to_parquet()
    assert load(frame, layout="categorical") == [
        ["month=2011-10", "size=(0.9, 2.0]"],
        ["size=(2.0, 3.0]"],
    ]


def test_int96_times_keep_their_year(memory):
    table = pa.table({"items": [["a"]], "until": [datetime(9999, 12, 31)]})
    pq.write_table(table, file := io.BytesIO(), use_deprecated_int96_timestamps=True)
    (chunk,) = read(memory.store, io.BytesIO(file.getvalue()), ReadOptions(time="until"))
    assert chunk["time"].to_pylist() == [datetime(9999, 12, 31)]


@pytest.mark.parametrize("odd", ['12" pizza', '"12"" pizza"', '"pizza,"', '""'])
def test_a_quoted_line_break_may_meet_the_edge_of_a_block(monkeypatch, odd):
    records = [f"1,{odd}\n", '2,"two ""\nlines"\n', '3, "three\n,\nlines"\n', '4,6" tea\n']
    data = "".join(records).encode()
    edges = set(np.cumsum([len(record) for record in records]))
    monkeypatch.setattr(text, "_NEARBY_BYTES", 4)
    for cut in range(1, len(data)):
        pieces = [data[:cut], data[cut : cut + 9], data[cut + 9 :]]
        blocks = list(text.Text("", partial(iter, pieces), live=True).blocks(","))
        assert b"".join(blocks) == data
        assert set(np.cumsum([len(block) for block in blocks])) <= edges


def test_each_column_of_dates_has_its_own_format(memory):
    def kept(**options):
        cells = {"at": [1706713440], "sent": ["31/01/2024"], "due": ["01/31/2024"]}
        table = pa.table({"items": [["a"]], **cells, "paid": ["01/02/2024"]})
        reading = read(memory.store, table, ReadOptions.of(time="at", **options))
        (chunk,) = reading
        return list(chunk["kept"][0].as_py().values())[1:], reading.times.formats

    january, february = date(2024, 1, 31), date(2024, 2, 1)
    formats = ("at=epoch", "sent=day-first", "due=month-first")
    assert kept(keep=["sent", "due"], time_format="epoch") == ([january, january], formats)
    with pytest.raises(DoubtError) as doubt:
        kept(keep="paid", time_format="epoch")
    assert kept(keep="paid", **doubt.value.readings[0])[0] == [february]
    with pytest.raises(InputError, match=r"'01/31/2024' in column 'due' as a time \(day-first\)"):
        kept(keep="due", time_format="Due=day-first")


@pytest.mark.skipif(os.name != "posix", reason="only Unix loses a lock when a file is closed")
def test_no_source_opens_the_database(tmp_path):
    path = tmp_path / "shop.duckdb"
    (tmp_path / "day.txt").write_text("a b c\nb\n")
    with sqlfim.connect(path) as db:
        for source in (tmp_path, tmp_path / "*", tmp_path / "**"):
            assert db.load(source, name="shop", replace=True).baskets == 2
        for file in (path, tmp_path / "shop.duckdb.wal"):
            with pytest.raises(InputError, match="is a DuckDB database"):
                db.load(file, name="itself")
        locks = "import fcntl, sys; fcntl.lockf(open(sys.argv[1]), fcntl.LOCK_SH | fcntl.LOCK_NB)"
        other = subprocess.run([sys.executable, "-c", locks, path], capture_output=True)
        assert b"BlockingIOError" in other.stderr


@pytest.mark.parametrize(
    "source",
    [
        "jdbc:postgresql://me:hunter2@db.invalid/shop",
        "jdbc:oracle:thin:me/hunter2@db.invalid:1521:shop",
        ["postgresql://me:hunter2@db.invalid/shop", "orders.csv"],
    ],
)
def test_a_source_like_a_url_is_not_repeated(memory, source):
    with pytest.raises(sqlfim.SqlfimError, match="URL") as refusal:
        memory.load(source, name="data", replace=True)
    assert "hunter2" not in str(refusal.value)
